package compound.kafka;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The converter, which is written in Rust and decides all that is not I/O. The native code relies
 * on this class to make one call at a time with a handle, and none after it is freed.
 */
final class NativeConverter implements AutoCloseable {
  private static final int PASSES = -1;
  private static final int INTERRUPTED = -2;

  /** A GET to make. The ETag is empty if there is none. */
  record Request(String path, String etag, String fileName) {}

  /** What a reply came to. The reason says why it is {@code NONE}, or has warnings to log. */
  record Answer(Kind kind, String reason) {
    enum Kind {
      BUNDLE,
      UNCHANGED,
      REFUSAL,
      NONE
    }
  }

  /** The message can be converted once the request has been answered. */
  static final class NeedsBundle extends Exception {
    private static final long serialVersionUID = 1L;
    final transient Request request;

    NeedsBundle(Request request) {
      super(null, null, false, false);
      this.request = request;
    }
  }

  private long handle;
  // Messages and results cross in this, which is several times cheaper than JNI's array calls.
  private ByteBuffer buffer;
  private long address;

  NativeConverter(
      String registry, List<String> targets, boolean inventsIds, String name, int periodMillis) {
    NativeLibrary.load();
    allocate(4096);
    try {
      handle = open(registry, String.join("\n", targets), inventsIds, name, periodMillis);
    } catch (IllegalArgumentException error) {
      throw new SettingsException("compound.target: " + error.getMessage());
    }
  }

  /** Gives the framed result, or the very array that it got if the message passes unchanged. */
  synchronized byte[] convert(byte[] message, byte[] header) throws NeedsBundle {
    int headerLength = header == null ? -1 : header.length;
    int needed = Math.addExact(message.length, Math.max(headerLength, 0));
    while (true) {
      if (needed > buffer.capacity()) {
        allocate((int) Math.min(2L * needed, Integer.MAX_VALUE));
      }
      buffer.put(0, message);
      if (header != null) {
        buffer.put(message.length, header);
      }
      needed = convert(handle(), address, buffer.capacity(), message.length, headerLength);
      if (needed == PASSES) {
        return message;
      } else if (needed == INTERRUPTED) {
        throw failure(interruption(handle));
      } else if (needed <= buffer.capacity()) {
        var result = new byte[needed];
        buffer.get(0, result);
        return result;
      }
    }
  }

  private static RuntimeException failure(String[] fields) throws NeedsBundle {
    return switch (fields[0]) {
      case "needs" -> throw new NeedsBundle(new Request(fields[1], fields[2], fields[3]));
      case "bad" -> new BadRecordException(fields[1]);
      case "not approved" -> new NotApprovedException(fields[1]);
      default -> new SettingsException(fields[1]);
    };
  }

  private void allocate(int capacity) {
    var larger = ByteBuffer.allocateDirect(capacity);
    address = address(larger);
    buffer = larger;
  }

  /** The requests that tell whether the bundles in use, and the saved ones, still stand. */
  synchronized List<Request> held(String... saved) {
    var fields = held(handle(), String.join("/", saved));
    var requests = new ArrayList<Request>();
    for (int at = 0; at < fields.length; at += 3) {
      requests.add(new Request(fields[at], fields[at + 1], fields[at + 2]));
    }
    return requests;
  }

  synchronized Answer accept(Request request, Http.Reply reply) {
    var fields = accept(handle(), request.path(), reply.status(), reply.etag(), reply.body());
    return new Answer(Answer.Kind.valueOf(fields[0]), fields[1]);
  }

  /** A result's format, version and schema, then each import's name and text. Empty if unknown. */
  synchronized String[] schema(int id) {
    return schema(handle(), id);
  }

  private long handle() {
    if (handle == 0) {
      throw new SettingsException("the deserializer is closed");
    }
    return handle;
  }

  @Override
  public synchronized void close() {
    var freed = handle;
    handle = 0;
    if (freed != 0) {
      free(freed);
    }
  }

  /** A string or a number in a JSON object. It is empty if there is none. */
  static native String jsonField(byte[] json, String name);

  private static native long open(
      String registry, String targets, boolean inventsIds, String name, int periodMillis);

  private static native void free(long handle);

  private static native long address(ByteBuffer buffer);

  private static native int convert(
      long handle, long address, int capacity, int messageLength, int headerLength);

  private static native String[] interruption(long handle);

  private static native String[] held(long handle, String saved);

  private static native String[] accept(
      long handle, String path, int status, String etag, byte[] body);

  private static native String[] schema(long handle, int id);
}
