package compound.kafka;

import java.lang.reflect.Constructor;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.RetriableException;

/** The class that a setting names, which may be one of Confluent's or any other. */
final class DelegateClass {
  private final String setting;
  private final Class<?> type;
  /** Null if it has none that takes Confluent's client. */
  private final Constructor<?> withClient;

  DelegateClass(Settings settings, String setting, Class<?>... kinds) {
    this.setting = setting;
    type = settings.type(setting);
    if (Arrays.stream(kinds).noneMatch(kind -> kind.isAssignableFrom(type))) {
      throw new SettingsException(
          setting + ": " + type.getName() + " is no " + kinds[0].getSimpleName());
    }
    for (var own : Arrays.asList(CompoundDeserializer.class, CompoundSerde.class)) {
      if (own.isAssignableFrom(type)) {
        throw new SettingsException(setting + " must not be compound's own class");
      }
    }
    withClient =
        Arrays.stream(type.getDeclaredConstructors())
            .filter(it -> it.getParameterCount() == 1)
            .filter(it -> it.getParameterTypes()[0].getName().equals(BundleClient.INTERFACE))
            .filter(Constructor::trySetAccessible)
            .findFirst()
            .orElse(null);
  }

  boolean is(Class<?> kind) {
    return kind.isAssignableFrom(type);
  }

  boolean takesClient() {
    return withClient != null;
  }

  Object create() {
    try {
      return type.getConstructor().newInstance();
    } catch (ReflectiveOperationException error) {
      throw cannotCreate(error);
    }
  }

  /** An instance that gets its schemas from the converter, if the class allows for that. */
  Object createFor(NativeConverter converter) {
    if (withClient == null) {
      return create();
    }
    var client = withClient.getParameterTypes()[0];
    var handler = new BundleClient(converter, type.getClassLoader());
    try {
      return withClient.newInstance(
          Proxy.newProxyInstance(client.getClassLoader(), new Class<?>[] {client}, handler));
    } catch (ReflectiveOperationException error) {
      throw cannotCreate(error);
    }
  }

  private SettingsException cannotCreate(Throwable cause) {
    return new SettingsException(setting + ": cannot create a " + type.getName(), cause);
  }

  /**
   * Confluent's delegates throw one type for a bad record and for a registry that is away, so the
   * causes must tell. Gives null if the record is at fault.
   */
  static RuntimeException notTheRecordsFault(RuntimeException error) {
    Throwable cause = error;
    for (int depth = 0; cause != null && depth < 32; depth++, cause = cause.getCause()) {
      if (cause instanceof SettingsException settings) {
        return settings;
      } else if (cause instanceof RetriableException || isFromRestClient(cause)) {
        return new RegistryAwayException("the delegate gets no schema: " + cause, error);
      } else if (cause instanceof ConfigException) {
        return new SettingsException("the delegate refuses its settings", error);
      } else if (cause instanceof ClassCastException && isAboutFormat(cause)) {
        return new SettingsException("the delegate is for another format of schema", error);
      } else if (cause.getClass().getName().endsWith("schemaregistry.rules.RuleException")) {
        // Such as with no executor or no key. A condition that fails throws a subclass.
        return new SettingsException("the delegate cannot run a rule: " + cause, error);
      }
    }
    return null;
  }

  private static boolean isAboutFormat(Throwable error) {
    return String.valueOf(error.getMessage()).contains("io.confluent.kafka.schemaregistry.");
  }

  private static boolean isFromRestClient(Throwable error) {
    return Arrays.stream(error.getStackTrace())
        .anyMatch(frame -> frame.getClassName().endsWith("schemaregistry.client.rest.RestService"));
  }
}
