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
                "JobRunCount > 2 | true",
                "JobStatus == 5 && HoldReasonCode == 26 | true",
                "regexp(\"memory\", HoldReason) | true",
                "HoldReasonCode == 34 && SiteGroup == \"guests\" | true",
                "SiteGroup == \"guests\" | false",
                "noSuchFunction(Owner) | true"
            })
    void aPolicyThatRemovesAJobBeforeItsRetryIsFoundUnderAnyName(String policy, boolean removes) {
        Map<String, String> named =
                Map.of("SYSTEM_PERIODIC_REMOVE_NAMES", "old, big", "SYSTEM_PERIODIC_REMOVE_big", policy);

        assertThat(SitePolicy.thatStopsRetries(name -> name.equals("SYSTEM_PERIODIC_REMOVE") ? policy : "")
                        .isPresent())
                .isEqualTo(removes);
        assertThat(SitePolicy.thatStopsRetries(name -> named.getOrDefault(name, ""))
                        .isPresent())
                .isEqualTo(removes);
    }

    @ParameterizedTest
    @CsvSource({
        "SYSTEM_PERIODIC_HOLD, JobStatus == 2 && MemoryUsage > RequestMemory, false",
        "SYSTEM_PERIODIC_HOLD, NumJobStarts > 2, true",
        "SYSTEM_MAX_RELEASES, 1, true",
        "SYSTEM_MAX_RELEASES, 10, false",
        "SYSTEM_MAX_RELEASES, -1, false"
    })
    void aHoldForSizeIsNoObstacleButOneForRestartsIs(String setting, String value, boolean stops) {
        assertThat(SitePolicy.thatStopsRetries(name -> name.equals(setting) ? value : "")
                        .isPresent())
                .isEqualTo(stops);
    }

    @ParameterizedTest
    @CsvSource({"requestmemory <= 4096, true", "RequestDisk > 0, true", "JobUniverse != 1, false"})
    void aSubmitRequirementOnRequestsIsFound(String requirement, boolean found) {
        Map<String, String> settings = Map.of("SUBMIT_REQUIREMENT_NAMES", "Max", "SUBMIT_REQUIREMENT_Max", requirement);

        assertThat(SitePolicy.thatChecksRequests(name -> settings.getOrDefault(name, ""))
                        .isPresent())
                .isEqualTo(found);
    }
}
