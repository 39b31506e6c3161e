<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%-5level %logger: %msg%n</pattern>
    </encoder>
  </appender>

  <!-- Tests cause deadlocks and kill connections on purpose. -Dit.log=debug shows Lockstep's log. -->
  <logger name="dev.lockstep" level="${it.log:-error}"/>
  <logger name="harness" level="info"/>
  <logger name="org.hibernate.engine.jdbc" level="off"/>
  <logger name="org.mariadb.jdbc" level="off"/>
  <logger name="org.operaton" level="off"/>
  <logger name="org.springframework.boot.SpringApplication" level="off"/>
  <logger name="org.testcontainers" level="off"/>

  <root level="error">
    <appender-ref ref="console"/>
  </root>
</configuration>
