<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.slotmeter</groupId>
    <artifactId>slotmeter</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>slotmeter-packaging</artifactId>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.slotmeter</groupId>
      <artifactId>slotmeter-cli</artifactId>
    </dependency>
  </dependencies>

  <properties>
    <jna.platform>linux-x86-64</jna.platform>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <!-- JNA would otherwise unpack its native half at every start. -->
          <execution>
            <phase>prepare-package</phase>
            <goals>
              <goal>unpack-dependencies</goal>
            </goals>
            <configuration>
              <includeArtifactIds>jna</includeArtifactIds>
              <includes>com/sun/jna/${jna.platform}/*</includes>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <fileMappers>
                <org.codehaus.plexus.components.io.filemappers.FlattenFileMapper/>
              </fileMappers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>launcher</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>sh</executable>
              <!-- Static, so that it runs on any distribution and no LD_ variable of a job's can stop it. -->
              <commandlineArgs>-c "mkdir -p target; gcc -std=gnu11 -Os -static -s -Wall -Wextra -Werror -o target/launcher src/launcher/*.c"</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <descriptors>
                <descriptor>src/assembly/tree.xml</descriptor>
              </descriptors>
              <finalName>slotmeter</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>arm64</id>
      <activation>
        <os>
          <arch>aarch64</arch>
        </os>
      </activation>
      <properties>
        <jna.platform>linux-aarch64</jna.platform>
      </properties>
    </profile>
  </profiles>
</project>
