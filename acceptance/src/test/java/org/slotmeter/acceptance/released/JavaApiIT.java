package org.slotmeter.acceptance.released;

import static org.assertj.core.api.Assertions.assertThat;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.JApiClass;
import japicmp.output.OutputFilter;
import japicmp.output.stdout.StdoutOutputGenerator;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slotmeter.acceptance.Shipped;

/** Programs that use the released {@code protocol} library still compile and link. */
class JavaApiIT {
    private static JApiCmpArchive protocolOf(Path tree) {
        return new JApiCmpArchive(tree.resolve("lib/slotmeter-protocol.jar").toFile(), "");
    }

    /** Empty if nothing that works with the first breaks with the second. */
    private static String breaks(Path before, Path after) {
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        Stream.of(Shipped.TREE.resolve("lib").toFile().listFiles())
                .filter(jar -> !jar.getName().startsWith("slotmeter-"))
                .map(File::getPath)
                .forEach(options.getClassPathEntries()::add);
        Options report = Options.newDefault();
        report.setOutputOnlyModifications(true);
        List<JApiClass> changed = new JarArchiveComparator(options).compare(protocolOf(before), protocolOf(after));
        // Takes out the members that no other package can use.
        new OutputFilter(report).filter(changed);
        List<JApiClass> broken = changed.stream()
                .filter(type -> !type.isBinaryCompatible() || !type.isSourceCompatible())
                // Only protoc's own classes implement its interfaces, which gain methods with every field.
                .filter(type -> !type.isBinaryCompatible()
                        || !type.getFullyQualifiedName().endsWith("OrBuilder"))
                .collect(Collectors.toCollection(ArrayList::new));
        return broken.isEmpty() ? "" : new StdoutOutputGenerator(report, broken).generate();
    }

    @Test
    void everyPublicTypeAndMemberStays() {
        assertThat(breaks(Released.tree(), Shipped.TREE)).isEmpty();
    }

    @Test
    void theCheckSeesWhatGoingBackWouldRemove() {
        assertThat(breaks(Shipped.TREE, Released.tree())).contains("REMOVED METHOD", "getDiskCommon");
    }
}
