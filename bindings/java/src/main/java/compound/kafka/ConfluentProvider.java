package compound.kafka;

import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URI;
import java.net.URL;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.utils.Utils;

/**
 * A source of bearer tokens that Confluent's client has or finds, such as CUSTOM. It is called by
 * reflection, since this jar does not depend on that client.
 */
final class ConfluentProvider implements Credentials {
  private static final String INTERFACE =
      "io.confluent.kafka.schemaregistry.client.security.bearerauth.BearerAuthCredentialProvider";

  private final String setting;
  private final Class<?> type;
  private final Object provider;

  ConfluentProvider(Settings settings, String source) {
    setting = BEARER_SOURCE + "=" + source;
    type = Settings.load(setting, INTERFACE);
    var given = new HashMap<String, Object>(settings.all);
    given.putAll(settings.under("schema.registry."));
    try {
      provider =
          Settings.load(setting, INTERFACE + "Factory")
              .getMethod("getBearerAuthCredentialProvider", String.class, Map.class)
              .invoke(null, source, given);
    } catch (ReflectiveOperationException error) {
      // Any other complaint, such as that of the JAAS parser, may quote a secret.
      var cause = causeOf(error);
      var reason = cause instanceof ConfigException ? cause.getMessage() : cause.getClass();
      throw new SettingsException(setting + " cannot be set up: " + reason);
    }
    if (provider == null) {
      throw new SettingsException(setting + " is no source that Confluent's client knows");
    }
  }

  @Override
  public synchronized Map<String, String> headers(Address registry) throws IOException {
    try {
      var url = URI.create(registry.url()).toURL();
      var token = type.getMethod("getBearerToken", URL.class).invoke(provider, url);
      if (!(token instanceof String text) || !text.matches("\\p{Graph}+")) {
        throw new IOException(setting + " gave no token");
      }
      var headers = new HashMap<>(Credentials.bearer(text));
      if (type.getMethod("getTargetSchemaRegistry").invoke(provider) instanceof String cluster) {
        headers.put(CLUSTER_HEADER, cluster);
      }
      if (type.getMethod("getTargetIdentityPoolId").invoke(provider) instanceof String pool) {
        headers.put(POOL_HEADER, pool);
      }
      return headers;
    } catch (ReflectiveOperationException error) {
      throw new IOException(setting + " gave no token: " + causeOf(error), error);
    }
  }

  private static Throwable causeOf(ReflectiveOperationException error) {
    return error instanceof InvocationTargetException ? error.getCause() : error;
  }

  @Override
  public void close() {
    if (provider instanceof Closeable closeable) {
      Utils.closeQuietly(closeable, setting);
    }
  }
}
