package compound.kafka;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;

/** The headers with which Confluent's settings sign in. */
interface Credentials {
  String BEARER_SOURCE = "bearer.auth.credentials.source";
  String CLUSTER_HEADER = "target-sr-cluster";
  String POOL_HEADER = "Confluent-Identity-Pool-Id";

  Map<String, String> headers(Address registry) throws IOException;

  /** The registry has refused the headers. Says whether the next may be others. */
  default boolean renew() {
    return false;
  }

  default void close() {}

  static Credentials of(Settings settings, Http http) {
    var source = settings.text(BEARER_SOURCE, null);
    if (source == null && settings.text("bearer.auth.token", null) == null) {
      return ofUser(settings);
    }
    switch (source == null ? "STATIC_TOKEN" : source) {
      case "STATIC_TOKEN":
        var token = Http.headerValue("bearer.auth.token", settings.required("bearer.auth.token"));
        return registry -> bearer(token);
      case "OAUTHBEARER":
        return new OAuthClient(settings, http);
      default:
        return new ConfluentProvider(settings, source);
    }
  }

  private static Credentials ofUser(Settings settings) {
    switch (settings.text("basic.auth.credentials.source", "URL")) {
      case "URL":
        return registry -> registry.userInfo() == null ? Map.of() : basic(registry.userInfo());
      case "USER_INFO":
        var given = basic(settings.required("basic.auth.user.info"));
        return registry -> given;
      case "SASL_INHERIT":
        var inherited = basic(saslUser(settings));
        return registry -> inherited;
      default:
        throw new SettingsException(
            "basic.auth.credentials.source must be URL, USER_INFO or SASL_INHERIT");
    }
  }

  private static String saslUser(Settings settings) {
    var refusal = new SettingsException("SASL_INHERIT finds no username and password for Kafka");
    var jaas = new HashMap<String, Password>();
    if (settings.text("sasl.jaas.config", null) != null) {
      jaas.put("sasl.jaas.config", new Password(settings.required("sasl.jaas.config")));
    }
    try {
      for (var entry : JaasContext.loadClientContext(jaas).configurationEntries()) {
        var options = entry.getOptions();
        if (options.get("username") != null && options.get("password") != null) {
          return options.get("username") + ":" + options.get("password");
        }
      }
    } catch (RuntimeException error) {
      // The parser's complaint may quote the password.
      throw refusal;
    }
    throw refusal;
  }

  static Map<String, String> basic(String userInfo) {
    var encoded = Base64.getEncoder().encodeToString(userInfo.getBytes(StandardCharsets.UTF_8));
    return Map.of("Authorization", "Basic " + encoded);
  }

  static Map<String, String> bearer(String token) {
    return Map.of("Authorization", "Bearer " + token);
  }
}
