<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.slotmeter</groupId>
    <artifactId>slotmeter</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>slotmeter-collector</artifactId>

  <dependencies>
    <dependency>
      <groupId>org.slotmeter</groupId>
      <artifactId>slotmeter-advice</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slotmeter</groupId>
      <artifactId>slotmeter-daemon</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slotmeter</groupId>
      <artifactId>slotmeter-web</artifactId>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <groupId>io.github.ascopes</groupId>
        <artifactId>protobuf-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
