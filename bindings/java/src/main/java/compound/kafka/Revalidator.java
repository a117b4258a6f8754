package compound.kafka;

import java.lang.ref.WeakReference;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The daemon thread that notices revocations. Flink and Streams may never close a deserializer, so
 * it also cleans up after one that has become garbage.
 */
final class Revalidator implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(Revalidator.class);

  private final WeakReference<Object> owner;
  private final NativeConverter converter;
  private final BundleFetcher fetcher;
  private final Counters counters;
  private final long periodMillis;
  private final CountDownLatch closed = new CountDownLatch(1);

  Revalidator(
      Object owner,
      NativeConverter converter,
      BundleFetcher fetcher,
      Counters counters,
      long periodMillis) {
    this.owner = new WeakReference<>(owner);
    this.converter = converter;
    this.fetcher = fetcher;
    this.counters = counters;
    this.periodMillis = periodMillis;
  }

  void start() {
    var thread = new Thread(this, "compound-revalidate");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void run() {
    while (closed.getCount() > 0 && !owner.refersTo(null)) {
      try {
        if (!closed.await(periodMillis, TimeUnit.MILLISECONDS)) {
          fetcher.revalidate();
        }
      } catch (InterruptedException | RuntimeException | Error error) {
        // Without this thread, a revoked mapping would go on running.
        if (closed.getCount() > 0) {
          LOG.warn("Cannot check the mappings in use", error);
        }
      }
    }
    if (closed.getCount() > 0) {
      close();
    }
  }

  void close() {
    closed.countDown();
    counters.withdraw();
    converter.close();
    fetcher.close();
  }
}
