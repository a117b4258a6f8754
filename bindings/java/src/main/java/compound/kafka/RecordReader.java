package compound.kafka;

import java.lang.ref.Reference;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Converts a message, waits if it must, and hands the result to the delegate. */
final class RecordReader<T> {
  private static final Logger LOG = LoggerFactory.getLogger(RecordReader.class);
  private static final long RETRY_MILLIS = 250;
  private static final long WARNING_MILLIS = 30_000;

  private final Counters counters;
  private final String idHeader;
  private final boolean ignoresHeader;
  /** Negative for no limit. */
  private final long waitMillis;
  private final NativeConverter converter;
  private final BundleFetcher fetcher;
  private final Revalidator revalidator;
  /** For messages that pass: it has all of the user's settings, and its own client. */
  final Delegate<T> plain;
  private final Delegate<T> forResults;

  RecordReader(
      Settings settings,
      DelegateClass type,
      Function<Object, Delegate<T>> adapt,
      Counters counters) {
    this.counters = counters;
    idHeader = settings.isKey ? "__key_schema_id" : "__value_schema_id";
    var idReader = (settings.isKey ? "key" : "value") + ".schema.id.deserializer";
    ignoresHeader = settings.text(idReader, "").endsWith(".PrefixSchemaIdDeserializer");
    waitMillis = settings.number("compound.wait.ms", -1, -1);
    var period = settings.number("compound.revalidate.ms", 1, 5000);
    var targets = settings.list("compound.target");
    var registry = new Registry(settings);
    var folder = new BundleFolder(settings);
    var name = settings.consumerName();
    converter = new NativeConverter(registry.name(), targets, type.takesClient(), name, period);
    try {
      plain = adapt.apply(type.create());
      plain.configure(settings.all, settings.isKey);
      forResults = adapt.apply(type.createFor(converter));
      forResults.configure(forResults(settings.all), settings.isKey);
    } catch (RuntimeException | Error error) {
      converter.close();
      registry.close();
      throw error;
    }
    fetcher = new BundleFetcher(converter, registry, folder);
    counters.publish(String.join(",", targets));
    revalidator = new Revalidator(this, converter, fetcher, counters, period);
    revalidator.start();
  }

  /** A result is in the target's schema, with its id in front, and must not be migrated again. */
  private static Map<String, ?> forResults(Map<String, ?> settings) {
    var kept = new HashMap<String, Object>(settings);
    kept.keySet().removeIf(name -> name.startsWith("use.latest."));
    kept.keySet().removeIf(name -> name.endsWith("schema.id.deserializer"));
    return kept;
  }

  T read(String topic, Headers headers, byte[] message) {
    try {
      return attempt(topic, headers, message);
    } catch (NotApprovedException | RegistryAwayException reason) {
      return await(topic, headers, message, reason);
    } finally {
      // The revalidator closes the converter once this is garbage.
      Reference.reachabilityFence(this);
    }
  }

  /** As {@link #read}, for a caller that may skip the record on any exception. */
  T readOrStop(String topic, Headers headers, byte[] message) {
    try {
      return read(topic, headers, message);
    } catch (NotApprovedException
        | RegistryAwayException
        | SettingsException
        | InterruptException reason) {
      throw new UnreadRecordError(reason);
    }
  }

  private T await(String topic, Headers headers, byte[] message, RuntimeException reason) {
    counters.waiting.increment();
    counters.waitingNow.increment();
    try {
      long start = System.nanoTime();
      long nextWarning = 0;
      while (true) {
        long waited = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        long left = waitMillis < 0 ? Long.MAX_VALUE : waitMillis - waited;
        if (left <= 0) {
          throw reason;
        }
        if (waited >= nextWarning) {
          LOG.warn("A record of {} is waiting: {}", topic, reason.getMessage());
          nextWarning = waited + WARNING_MILLIS;
        }
        Thread.sleep(Math.min(left, RETRY_MILLIS));
        try {
          return attempt(topic, headers, message);
        } catch (NotApprovedException | RegistryAwayException again) {
          reason = again;
        }
      }
    } catch (InterruptedException interrupted) {
      throw new InterruptException(interrupted);
    } finally {
      counters.waitingNow.decrement();
    }
  }

  private T attempt(String topic, Headers headers, byte[] message) {
    var header = headers == null ? null : headers.lastHeader(idHeader);
    var id = header == null || ignoresHeader ? null : header.value();
    var result = message == null ? null : convert(message, id);
    try {
      if (result == message) {
        var value = plain.read(topic, headers, message);
        counters.passed.increment();
        return value;
      }
      // The record keeps its own headers, since it may be tried again or set aside.
      var shown = header == null ? headers : new RecordHeaders(headers.toArray()).remove(idHeader);
      var value = forResults.read(topic, shown, result);
      counters.converted.increment();
      return value;
    } catch (RuntimeException error) {
      var other = DelegateClass.notTheRecordsFault(error);
      if (other != null) {
        throw other;
      } else if (result != message) {
        // The converter wrote it in the target's schema, so the record is sound.
        throw new SettingsException("the delegate cannot read the target: " + error, error);
      }
      counters.bad.increment();
      throw error;
    }
  }

  private byte[] convert(byte[] message, byte[] header) {
    try {
      while (true) {
        try {
          return converter.convert(message, header);
        } catch (NativeConverter.NeedsBundle needs) {
          fetcher.fetch(needs.request);
        }
      }
    } catch (BadRecordException error) {
      counters.bad.increment();
      throw error;
    } catch (NotApprovedException | RegistryAwayException | SettingsException error) {
      throw error;
    } catch (RuntimeException unforeseen) {
      // Whatever it is, it gives no reason to skip the record.
      throw new SettingsException("the converter failed: " + unforeseen, unforeseen);
    }
  }

  void close() {
    revalidator.close();
    try {
      forResults.close();
    } finally {
      plain.close();
    }
  }
}
