import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** Runs HDFS on loopback in the given folder, and writes its address to the file "address" there. */
public class Cluster {
    public static void main(String[] args) throws Exception {
        Configuration conf = new Configuration();
        conf.setLong("dfs.blocksize", 1 << 20); // so that small files span blocks
        conf.setInt("dfs.ls.limit", 100); // and short listings span pages
        MiniDFSCluster cluster = new MiniDFSCluster.Builder(conf, new File(args[0])).build();
        cluster.waitActive();
        Files.writeString(Path.of(args[0], "address"), "127.0.0.1:" + cluster.getNameNodePort());
        Thread.currentThread().join();
    }
}
