package compound.kafka;

import compound.kafka.NativeConverter.Answer;
import compound.kafka.NativeConverter.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the converter's requests, one at a time so that no old reply replaces a newer one. */
final class BundleFetcher {
  private static final Logger LOG = LoggerFactory.getLogger(BundleFetcher.class);
  /** How long a failure is repeated, so that a consumer which retries at once is no burden. */
  private static final long FAILURE_STANDS_NANOS = TimeUnit.SECONDS.toNanos(1);

  private record Failure(String path, String reasons, boolean isDenied, long at) {
    /** A denial may be for one subject alone, so it says nothing about another writer. */
    boolean standsFor(Request request) {
      var applies = !isDenied || path.equals(request.path());
      return applies && System.nanoTime() - at < FAILURE_STANDS_NANOS;
    }
  }

  private final NativeConverter converter;
  private final Registry registry;
  private final BundleFolder folder;
  /** Files whose bundle was refused. They may still be there, as in a read-only folder. */
  private final Set<String> refused = new HashSet<>();
  /** The address that answered last. */
  private int preferred;
  private Failure failure;
  private boolean hasWarned;

  BundleFetcher(NativeConverter converter, Registry registry, BundleFolder folder) {
    this.converter = converter;
    this.registry = registry;
    this.folder = folder;
  }

  /** Gets an answer for a writer that has none, from the registry or else from the folder. */
  synchronized void fetch(Request request) {
    // Another thread may have been first, and a saved bundle must not replace what it got.
    if (converter.held().stream().anyMatch(held -> held.path().equals(request.path()))) {
      return;
    }
    var failedJustNow = failure != null && failure.standsFor(request);
    if (!failedJustNow && ask(request)) {
      return;
    }
    var isUsable = !failure.isDenied && !refused.contains(request.fileName());
    var saved = isUsable ? folder.read(request.fileName()) : null;
    if (saved != null
        && accept(request, new Http.Reply(200, "", saved)).kind() == Answer.Kind.BUNDLE) {
      LOG.warn("Using a saved bundle, since the registry gives no answer: {}", failure.reasons);
    } else if (failure.isDenied) {
      throw new SettingsException("the registry refuses the credentials: " + failure.reasons);
    } else {
      throw new RegistryAwayException("the registry gives no answer: " + failure.reasons, null);
    }
  }

  /** Asks whether each bundle in use still stands. Those that get no answer stay in force. */
  void revalidate() {
    for (var request : converter.held(folder.names())) {
      synchronized (this) {
        var isAnswered = ask(request);
        if (!isAnswered && !hasWarned) {
          LOG.warn("Going on with the mappings in use, unchecked: {}", failure.reasons);
        }
        hasWarned = !isAnswered;
      }
    }
  }

  void close() {
    registry.close();
  }

  private Answer accept(Request request, Http.Reply reply) {
    var answer = converter.accept(request, reply);
    if (answer.kind() == Answer.Kind.BUNDLE) {
      answer.reason().lines().forEach(warning -> LOG.warn("{}", warning));
    }
    return answer;
  }

  private boolean ask(Request request) {
    var reasons = new ArrayList<String>();
    var isDenied = true;
    var count = registry.addresses.size();
    for (int tried = 0; tried < count; tried++, preferred = (preferred + 1) % count) {
      var address = registry.addresses.get(preferred);
      try {
        var reply = registry.get(address, request);
        var answer = accept(request, reply);
        if (answer.kind() == Answer.Kind.BUNDLE) {
          folder.save(request.fileName(), reply.body());
        } else if (answer.kind() == Answer.Kind.REFUSAL) {
          if (!folder.delete(request.fileName())) {
            refused.add(request.fileName());
          }
        }
        if (answer.kind() != Answer.Kind.NONE) {
          failure = null;
          return true;
        }
        reasons.add(address + ": " + answer.reason());
        isDenied &= reply.status() == 401 || reply.status() == 403;
      } catch (IOException error) {
        reasons.add(address + ": " + error);
        isDenied = false;
      }
    }
    failure = new Failure(request.path(), String.join("; ", reasons), isDenied, System.nanoTime());
    return false;
  }
}
