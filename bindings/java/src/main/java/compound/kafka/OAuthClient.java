package compound.kafka;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Gets bearer tokens with OAuth's client credentials, and keeps one until it is nearly due. */
final class OAuthClient implements Credentials {
  private static final String ISSUER = "bearer.auth.issuer.endpoint.url";
  private static final String ALLOWED = "org.apache.kafka.sasl.oauthbearer.allowed.urls";

  private final Http http;
  private final Address issuer;
  private final Map<String, String> headers;
  private final byte[] form;
  private String token;
  private Instant due = Instant.MIN;

  OAuthClient(Settings settings, Http http) {
    this.http = http;
    issuer = Address.parse(ISSUER, settings.required(ISSUER));
    // With this, Kafka lets a worker's operator limit where a connector's settings can point.
    var allowed = Arrays.asList(System.getProperty(ALLOWED, "*").strip().split("\\s*,\\s*"));
    if (!allowed.contains("*") && !allowed.contains(issuer.url())) {
      throw new SettingsException(ISSUER + " is not listed in the system property " + ALLOWED);
    }
    var id = settings.required("bearer.auth.client.id");
    var secret = settings.required("bearer.auth.client.secret");
    headers = new HashMap<>(Credentials.basic(id + ":" + secret));
    headers.put("Content-Type", "application/x-www-form-urlencoded");
    var scope = URLEncoder.encode(settings.text("bearer.auth.scope", ""), StandardCharsets.UTF_8);
    var fields = "grant_type=client_credentials" + (scope.isEmpty() ? "" : "&scope=" + scope);
    form = fields.getBytes(StandardCharsets.UTF_8);
  }

  @Override
  public synchronized Map<String, String> headers(Address registry) throws IOException {
    if (Instant.now().isAfter(due)) {
      var reply = http.send(issuer.url(), headers, form);
      var issued = NativeConverter.jsonField(reply.body(), "access_token");
      if (reply.status() != 200 || !issued.matches("\\p{Graph}+")) {
        throw new IOException(ISSUER + " gave no token (HTTP " + reply.status() + ")");
      }
      var lifetime = NativeConverter.jsonField(reply.body(), "expires_in");
      var seconds = lifetime.matches("\\d{1,9}") ? Long.parseLong(lifetime) : 300;
      token = issued;
      due = Instant.now().plusSeconds(seconds * 4 / 5);
    }
    return Credentials.bearer(token);
  }

  @Override
  public synchronized boolean renew() {
    due = Instant.MIN;
    return true;
  }
}
