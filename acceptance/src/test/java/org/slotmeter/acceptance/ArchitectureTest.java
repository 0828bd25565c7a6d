package org.slotmeter.acceptance;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotmeter.agent.work.Moment;

/** The direction of dependencies. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("org.slotmeter");

    @ParameterizedTest(name = "{0} uses only {1}")
    @CsvSource({
        "protocol, protocol",
        "htcondor, protocol.model",
        "agent, protocol htcondor",
        "collector, protocol htcondor",
        "agent.work, protocol",
        "agent.kernel, protocol htcondor",
        "agent.docker, protocol htcondor agent.kernel agent.work",
        "agent.discover, protocol htcondor agent.kernel agent.work agent.docker",
        "agent.sample, protocol htcondor agent.kernel agent.work agent.docker agent.discover",
        "agent.correct, protocol.model htcondor agent.kernel agent.work agent.discover agent.sample",
        "agent.detect, protocol htcondor agent.kernel agent.work agent.discover agent.correct",
        "agent.publish, protocol htcondor agent.work agent.correct"
    })
    void eachPartUsesOnlyThoseBeforeIt(String part, String allowed) {
        var forbidden = resideInAPackage("org.slotmeter..");
        for (String name : (part + " " + allowed).split(" ", -1)) {
            forbidden = forbidden.and(resideOutsideOfPackage("org.slotmeter." + name + ".."));
        }
        noClasses()
                .that()
                .resideInAPackage("org.slotmeter." + part + "..")
                .should()
                .dependOnClassesThat(forbidden)
                .check(PRODUCT);
    }

    @Test
    void theModelNeedsNoLibrary() {
        classes()
                .that()
                .resideInAPackage("..protocol.model..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("..protocol.model..", "java..", "org.jspecify..", "")
                .check(PRODUCT);
    }

    @Test
    void correctingAndDetectingReadNeitherTheMachineNorTheClock() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..agent.correct..", "..agent.detect..", "..htcondor.diagnosis..", "..htcondor.accounting..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "java\\.(io|nio\\.file|net)\\..*|java\\.lang\\.System|.*\\.(ProcFs|CgroupFs|Syscalls|Machine)")
                .orShould()
                .callMethod(Instant.class, "now")
                .orShould()
                .callMethod(Moment.class, "now")
                .check(PRODUCT);
    }
}
