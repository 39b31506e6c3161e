package shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts once for each properties file that it is given, and sends itself its shop.requests. */
@SpringBootApplication
public class WebShop {
  public static void main(String[] files) throws Exception {
    if (files.length == 0) {
      SpringApplication.run(WebShop.class); // As the build does, to process it ahead of time.
    }
    for (String file : files) {
      try (ConfigurableApplicationContext shop =
          SpringApplication.run(
              WebShop.class, "--spring.config.additional-location=file:" + file)) {
        shop.getBean(DataSource.class).getConnection().close();
        String port = shop.getEnvironment().getProperty("local.server.port");
        List<String> answers = new ArrayList<>();
        for (String request : shop.getEnvironment().getProperty("shop.requests", String[].class)) {
          String[] parts = request.split(" ");
          answers.add(send(parts[0], "http://127.0.0.1:" + port + parts[1]));
        }
        Files.write(Path.of(file + ".out"), answers);
      }
    }
  }

  /** Returns the body of a success, or else the status. */
  private static String send(String method, String url) throws IOException {
    HttpURLConnection http =
        (HttpURLConnection) URI.create(url).toURL().openConnection(Proxy.NO_PROXY);
    http.setRequestMethod(method);
    http.setRequestProperty("Accept", "application/json");
    http.setRequestProperty("Connection", "close");
    if (http.getResponseCode() != 200) {
      return String.valueOf(http.getResponseCode());
    }
    try (InputStream body = http.getInputStream()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }
}
