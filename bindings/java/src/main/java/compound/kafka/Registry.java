package compound.kafka;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The registry's addresses, and how to ask one of them for a bundle. */
final class Registry {
  private static final String URL = "schema.registry.url";

  final List<Address> addresses;
  private final Http http;
  private final Credentials credentials;
  private final Map<String, String> headers = new HashMap<>();

  Registry(Settings settings) {
    addresses = settings.list(URL).stream().map(url -> Address.parse(URL, url)).toList();
    http = new Http(settings);
    credentials = Credentials.of(settings, http);
    for (var name : settings.under("request.header.").keySet()) {
      addHeader(name, settings, "request.header." + name);
    }
    addHeader(Credentials.CLUSTER_HEADER, settings, "bearer.auth.logical.cluster");
    addHeader(Credentials.POOL_HEADER, settings, "bearer.auth.identity.pool.id");
  }

  private void addHeader(String name, Settings settings, String setting) {
    var value = settings.text(setting, null);
    if (value != null) {
      headers.put(name, Http.headerValue(setting, value));
    }
  }

  /** What tells its saved bundles from another registry's. */
  String name() {
    return String.join(",", addresses.stream().map(Address::base).sorted().toList());
  }

  Http.Reply get(Address address, NativeConverter.Request request) throws IOException {
    var reply = getOnce(address, request);
    return reply.status() == 401 && credentials.renew() ? getOnce(address, request) : reply;
  }

  private Http.Reply getOnce(Address address, NativeConverter.Request request) throws IOException {
    var all = new HashMap<>(headers);
    all.putAll(credentials.headers(address));
    if (!request.etag().isEmpty()) {
      all.put("If-None-Match", request.etag());
    }
    try {
      return http.send(address.base() + "/" + request.path(), all, null);
    } catch (IllegalArgumentException error) {
      // As for a port that is out of range.
      throw new IOException(error.getMessage(), error);
    }
  }

  void close() {
    credentials.close();
  }
}
