import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Loads the plug-in as Flink and Spark may: once for each job, in a class loader of the job's own. */
public class LoaderTest {
    @Rule public final TemporaryFolder folder = new TemporaryFolder();

    /** Builds and searches, on a thread that a cancelled task has left interrupted. */
    public static final class Job implements Callable<Long> {
        @Override
        public Long call() throws Exception {
            Thread.currentThread().interrupt();
            try {
                Shard shard = new Shard();
                shard.write(Map.of(), "lake", "river", "lakes");
                return shard.search(Shard.match("lake", 10)).getLongCardinality();
            } finally {
                assertTrue(Thread.interrupted());
            }
        }
    }

    @After
    public void restoreTheFolder() {
        System.clearProperty("jna.tmpdir");
    }

    @Test
    public void jobsShareOneLibraryAndLeaveNoFile() throws Exception {
        System.setProperty("jna.tmpdir", folder.getRoot().getPath());
        ExecutorService threads = Executors.newFixedThreadPool(2);
        for (int round = 0; round < 2; round++) {
            for (Future<Object> hits : threads.invokeAll(Collections.<Callable<Object>>nCopies(2, LoaderTest::runJob))) {
                assertEquals(2L, hits.get());
            }
            System.gc(); // may unload the jobs' classes, and JNA's own library with them
        }
        threads.shutdown();
        assertEquals(1, Files.readAllLines(Path.of("/proc/self/maps")).stream().filter(LoaderTest::isLibraryCode).count());
        assertArrayEquals(new String[0], folder.getRoot().list());
    }

    @Test
    public void namesAFolderThatItCannotUse() throws Exception {
        String path = folder.newFile().getPath() + "/below-a-file";
        System.setProperty("jna.tmpdir", path);
        String message = assertThrows(Exception.class, LoaderTest::runJob).getMessage();
        assertTrue(message, message.contains("jna.tmpdir") && message.contains(path));
    }

    /** Of the files that JNA unpacks, only Tarn's has a megabyte of code. */
    private static boolean isLibraryCode(String mapping) {
        String[] range = mapping.split("[- ]");
        return mapping.matches(".* r-xp .*/jna\\d+\\.tmp.*")
                && Long.parseUnsignedLong(range[1], 16) - Long.parseUnsignedLong(range[0], 16) > 1 << 20;
    }

    private static Object runJob() throws Exception {
        List<URL> urls = new ArrayList<>();
        for (String path : System.getProperty("java.class.path").split(File.pathSeparator)) {
            urls.add(new File(path).toURI().toURL());
        }
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Thread.currentThread().setContextClassLoader(loader);
            return ((Callable<?>) loader.loadClass(Job.class.getName()).getConstructor().newInstance()).call();
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }
}
