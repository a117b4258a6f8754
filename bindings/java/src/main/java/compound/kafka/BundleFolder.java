package compound.kafka;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Saved bundles, for starting during an outage. With no folder, it does nothing. */
final class BundleFolder {
  private static final Logger LOG = LoggerFactory.getLogger(BundleFolder.class);

  private final Path folder;

  BundleFolder(Settings settings) {
    var name = settings.text("compound.bundle.dir", null);
    try {
      folder = name == null ? null : Path.of(name);
      if (folder != null && !Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
    } catch (IOException | InvalidPathException error) {
      throw new SettingsException("compound.bundle.dir: cannot make the folder " + name, error);
    }
  }

  String[] names() {
    var names = folder == null ? null : folder.toFile().list();
    return names == null ? new String[0] : names;
  }

  /** Null if there is no such file. */
  byte[] read(String name) {
    try {
      return folder == null ? null : Files.readAllBytes(folder.resolve(name));
    } catch (NoSuchFileException absent) {
      return null;
    } catch (IOException error) {
      LOG.warn("Cannot read a saved bundle: {}", error.toString());
      return null;
    }
  }

  void save(String name, byte[] bundle) {
    if (folder == null) {
      return;
    }
    // Other consumers may share the folder, and must never see half a file.
    var draft = UUID.randomUUID() + ".tmp";
    try {
      Files.write(folder.resolve(draft), bundle);
      Files.move(folder.resolve(draft), folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException error) {
      LOG.warn("Cannot save a bundle: {}", error.toString());
      delete(draft);
      // What is there may have a mapping that this bundle corrects.
      delete(name);
    }
  }

  /** Says whether the file is gone. */
  boolean delete(String name) {
    try {
      if (folder != null) {
        Files.deleteIfExists(folder.resolve(name));
      }
      return true;
    } catch (IOException error) {
      LOG.warn("Cannot delete a saved bundle: {}", error.toString());
      return false;
    }
  }
}
