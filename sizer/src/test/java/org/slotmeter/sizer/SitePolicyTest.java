package org.slotmeter.sizer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SitePolicyTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "false | false",
                "JobStatus == 5 && time() - EnteredCurrentStatus > 7 * 86400 | false",
                "NumJobStarts > 10 | false",
                "JobStatus == 5 | true",
                "HoldReasonCode =?= 34 | true",
                "JobStatus == 2 && MemoryUsage > 2 * RequestMemory | true",
                "NumJobStarts > 1 | true",
                "noSuchFunction(Owner) | true"
            })
    void aPolicyThatRemovesAJobBeforeItsRetryIsFoundUnderAnyName(String policy, boolean removes) {
        Map<String, String> named =
                Map.of("SYSTEM_PERIODIC_REMOVE_NAMES", "old, big", "SYSTEM_PERIODIC_REMOVE_big", policy);

        assertThat(SitePolicy.thatRemovesRetries(name -> name.equals("SYSTEM_PERIODIC_REMOVE") ? policy : "")
                        .isPresent())
                .isEqualTo(removes);
        assertThat(SitePolicy.thatRemovesRetries(name -> named.getOrDefault(name, ""))
                        .isPresent())
                .isEqualTo(removes);
    }
}
