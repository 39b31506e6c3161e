<?xml version="1.0" encoding="UTF-8"?>
<!-- The POM inside the jar, which install:install-file reads. The jar holds all that it needs, so this has no parent and no dependencies. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>${project.groupId}</groupId>
  <artifactId>${project.artifactId}</artifactId>
  <version>${project.version}</version>
  <packaging>jar</packaging>
  <name>${project.name}</name>
  <description>${project.description}</description>
</project>
