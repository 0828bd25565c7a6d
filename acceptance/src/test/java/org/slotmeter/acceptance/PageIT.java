package org.slotmeter.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogType;
import org.slotmeter.fixtures.Jobs;

/** The web page in headless Chromium. Screenshots are left in {@code target/screenshots}. */
class PageIT {
    private static ChromeDriver browser;

    @TempDir
    Path directory;

    @BeforeAll
    static void startBrowser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--window-size=1280,1100");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
    }

    @AfterAll
    static void stopBrowser() {
        browser.quit();
    }

    private static File onPath(String program) {
        return new File(Shipped.succeed("sh", "-c", "command -v " + program).strip());
    }

    private static void awaitText(String selector, String... parts) {
        await().atMost(Duration.ofSeconds(30))
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(
                                browser.findElement(By.cssSelector(selector)).getText())
                        .contains(parts));
    }

    private static void press(CharSequence... keys) {
        new Actions(browser).sendKeys(keys).perform();
    }

    private static void tabTo(String name) {
        for (int presses = 0;
                !browser.switchTo().activeElement().getAccessibleName().startsWith(name);
                presses++) {
            assertThat(presses).as("presses of Tab to reach " + name).isLessThan(200);
            press(Keys.TAB);
        }
    }

    /** The policy makes anything from elsewhere an error, as is any fault in a script. */
    private static void finish(String screenshot) throws IOException {
        Files.write(
                Files.createDirectories(Path.of("target/screenshots")).resolve(screenshot + ".png"),
                browser.getScreenshotAs(OutputType.BYTES));
        assertThat(browser.manage().logs().get(LogType.BROWSER).getAll()).isEmpty();
    }

    private static void open(String url) {
        browser.get("about:blank");
        browser.manage().logs().get(LogType.BROWSER);
        browser.get(url);
    }

    @Test
    void anEmptyPoolSaysSoAndADeadCollectorToo() throws Exception {
        try (Daemon collector = Daemon.collector(directory)) {
            open(collector.url());
            awaitText(
                    "main", "No job is running", "No alert is firing", "No agent has connected yet", "No running jobs");
            finish("empty");
            browser.get(collector.url() + "/#/job/gone");
            awaitText("h1", "No such job");
            collector.stop();
            browser.findElement(By.linkText("slotmeter")).click();
            awaitText("#problem", "does not answer");
        }
    }

    @Test
    void aPoolIsSearchedSortedAndPagedByKeyboardAndNamesStayText() throws IOException {
        SamplePool.fill(directory);
        try (Daemon collector = Daemon.collector(directory)) {
            open(collector.url());
            awaitText("#totals", "62 running jobs", "Requested", "122 GiB");
            awaitText("#owners tbody tr", "alan", "40");
            awaitText("#alerts", "near-limit", SamplePool.MARKUP);
            awaitText("#jobs", "1 to 50 of 62 jobs");
            finish("pool");

            tabTo("Search jobs");
            press("GRACE");
            awaitText("#jobs", "1 to 20 of 20 jobs");
            tabTo("Used");
            press(Keys.ENTER);
            awaitText("#jobs tbody tr", "50.57");
            press(Keys.ENTER);
            awaitText("#jobs tbody tr", "50.0 ");
            browser.navigate().refresh();
            awaitText("#jobs tbody tr", "50.0 ");

            open(collector.url());
            awaitText("#jobs", "1 to 50");
            tabTo("Next");
            press(Keys.ENTER);
            awaitText("#jobs", "51 to 62");
            browser.findElement(By.tagName("select")).sendKeys("ended");
            awaitText("#jobs", "1 to 1", Jobs.full().identity().id());
            browser.findElement(By.cssSelector("#alerts a")).sendKeys(Keys.ENTER);
            awaitText("h1", "Job 66.6: " + SamplePool.MARKUP);

            open(browser.findElement(By.id("link")).getDomProperty("value"));
            awaitText(
                    "#memory .u-legend",
                    "Used",
                    "1800 MiB",
                    "Cache",
                    "Swap",
                    "HTCondor says",
                    "Request",
                    "2048 MiB",
                    "Limit");
            awaitText("main", "page-cache", "request_memory = ", "near-limit", "Request more.");
            assertThat(browser.findElements(By.tagName("canvas"))).hasSize(2);
            assertThat(browser.findElements(By.tagName("img"))).isEmpty();
            finish("job");
        }
    }

    @Test
    void theSizersNetSavingAndItsReasonAreShown() throws IOException {
        SamplePool.fillWithSizedJobs(directory);
        try (Daemon collector = Daemon.collector(directory)) {
            open(collector.url());
            awaitText("#savings", "Net saving\n4 GiB-hours", "Before retries\n6 GiB-hours", "They cost\n2 GiB-hours");
            finish("savings");
            open(collector.url() + "/#/job/fitted");
            awaitText("#sizing", "slotmeter set " + SamplePool.MARKUP);
        }
    }

    @Test
    void anAgentShowsItsOwnJobs() throws IOException {
        try (Daemon agent = Daemon.agent(directory, "--host-root", "recordings/cgroup-v2/root")) {
            String id = agent.awaitJob(job -> !job.corrections().isEmpty())
                    .identity()
                    .id();
            open(agent.url());
            awaitText("#jobs", "alice", id);
            browser.findElement(By.linkText(id)).click();
            awaitText("main", "Job " + id, "What to request", "None about this job");
            finish("agent");
        }
    }
}
