package compound.kafka;

import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.types.Password;

/** The settings of a key's or a value's deserializer. No error repeats a secret. */
final class Settings {
  final Map<String, ?> all;
  final boolean isKey;

  Settings(Map<String, ?> all, boolean isKey) {
    this.all = all;
    this.isKey = isKey;
  }

  /** One consumer's keys and values share their settings, so keys can have their own. */
  private Object value(String name) {
    Object preferred;
    if (name.startsWith("compound.")) {
      preferred = isKey ? all.get("compound.key." + name.substring("compound.".length())) : null;
    } else {
      // Confluent's clients take each of their settings with this prefix too.
      preferred = all.get("schema.registry." + name);
    }
    return preferred != null ? preferred : all.get(name);
  }

  String text(String name, String otherwise) {
    var value = value(name);
    var text = value == null ? "" : asText(value).strip();
    return text.isEmpty() ? otherwise : text;
  }

  private static String asText(Object value) {
    if (value instanceof Collection<?> items) {
      return items.stream().map(String::valueOf).collect(Collectors.joining(","));
    }
    return value instanceof Password secret ? secret.value() : value.toString();
  }

  /** What the registry lists the running consumer as. */
  String consumerName() {
    var own = text("group.id", text("application.id", text("client.id", "")));
    return text("compound.name", own);
  }

  String required(String name) {
    var text = text(name, null);
    if (text == null) {
      throw new SettingsException(name + " is not set");
    }
    return text;
  }

  List<String> list(String name) {
    var items = Arrays.stream(required(name).split(",")).map(String::strip);
    var list = items.filter(item -> !item.isEmpty()).toList();
    if (list.isEmpty()) {
      throw new SettingsException(name + " is empty");
    }
    return list;
  }

  int number(String name, int least, int otherwise) {
    var text = text(name, Integer.toString(otherwise));
    var number = text.matches("-?\\d{1,18}") ? Long.parseLong(text) : Long.MIN_VALUE;
    if (number < least || number > Integer.MAX_VALUE) {
      var rule = "%s must be a whole number from %d to %d";
      throw new SettingsException(rule.formatted(name, least, Integer.MAX_VALUE));
    }
    return (int) number;
  }

  Class<?> type(String name) {
    return value(name) instanceof Class<?> type ? type : load(name, required(name));
  }

  static Class<?> load(String setting, String className) {
    Throwable failure = null;
    var context = Thread.currentThread().getContextClassLoader();
    for (var loader : Arrays.asList(context, Settings.class.getClassLoader())) {
      try {
        return Class.forName(className, true, loader);
      } catch (ClassNotFoundException | LinkageError error) {
        failure = error;
      }
    }
    throw new SettingsException(setting + ": cannot load the class " + className, failure);
  }

  /** The settings whose names start with the prefix, without it. */
  Map<String, Object> under(String prefix) {
    var found = new HashMap<String, Object>();
    all.forEach(
        (name, value) -> {
          if (name.startsWith(prefix) && value != null) {
            found.put(name.substring(prefix.length()), value);
          }
        });
    return found;
  }
}
