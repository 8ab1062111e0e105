package tarn.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Loads the C library that is in the jar, and binds {@link Library} to it.
 *
 * <p>Go's runtime can never be unloaded, so all the class loaders of a JVM share one copy, and its
 * cache. The first records the path that it loaded in a system property. The system finds a loaded
 * library by that path even though the file is gone.
 */
final class LibraryLoader {
    private static boolean loaded;

    private LibraryLoader() {}

    /** Unlike a static initializer, it can be tried again after a failure. */
    static synchronized void load() throws IOException {
        if (loaded) {
            return;
        }
        String build = build();
        try {
            // JNA swallows an interrupt while it starts, and that is how a task is cancelled. A join keeps it.
            CompletableFuture.runAsync(() -> bind(build), task -> new Thread(task, "tarn-loader").start()).join();
        } catch (CompletionException e) {
            throw new IOException("cannot load Tarn's library, which is built for " + build.split(" ")[0]
                    + " and unpacked in the folder of the property jna.tmpdir: " + e.getCause().getMessage(), e.getCause());
        }
        loaded = true;
    }

    /** Returns the library's system and build id, which "make jar" wrote down. */
    private static String build() throws IOException {
        try (InputStream in = LibraryLoader.class.getResourceAsStream("library.id")) {
            return new String(in.readAllBytes(), UTF_8).strip();
        }
    }

    private static void bind(String build) {
        try {
            Native.register(Library.class, shared(("tarn.library." + build).intern()));
        } catch (IOException e) {
            throw new CompletionException(e);
        }
    }

    /** The name has to be interned, which makes it a lock that every class loader sees. */
    private static NativeLibrary shared(String property) throws IOException {
        synchronized (property) {
            String path = System.getProperty(property);
            if (path != null) {
                return NativeLibrary.getInstance(path);
            }
            File file = Native.extractFromResourcePath("/tarn/paimon/library", LibraryLoader.class.getClassLoader());
            try {
                NativeLibrary library = NativeLibrary.getInstance(file.getAbsolutePath());
                System.setProperty(property, file.getAbsolutePath());
                return library;
            } finally {
                // Where the classes are in a folder, JNA uses the file in place.
                if (!file.getName().equals("library")) {
                    file.delete();
                }
            }
        }
    }
}
