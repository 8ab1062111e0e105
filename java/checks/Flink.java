import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

import java.util.List;

/**
 * Runs SQL on a mini-cluster that listens on loopback: {@code Flink WAREHOUSE STATEMENT...}.
 * For each row of a result it prints the statement's number, a tab and the first column.
 */
public final class Flink {
    public static void main(String[] args) throws Exception {
        Configuration config = new Configuration();
        for (String key : List.of("rest.address", "rest.bind-address", "jobmanager.rpc.address",
                "jobmanager.bind-host", "taskmanager.host", "taskmanager.bind-host")) {
            config.setString(key, "127.0.0.1");
        }
        config.setString("rest.bind-port", "0");
        config.setString("execution.runtime-mode", "batch");
        config.setString("parallelism.default", "2");
        config.setString("table.dml-sync", "true");

        TableEnvironment sql = TableEnvironment.create(config);
        sql.executeSql("CREATE CATALOG lake WITH ('type'='paimon', 'warehouse'='" + args[0].replace("'", "''") + "')");
        sql.executeSql("USE CATALOG lake");
        sql.executeSql("CREATE DATABASE IF NOT EXISTS db");
        sql.executeSql("USE db");
        for (int i = 1; i < args.length; i++) {
            int number = i - 1;
            sql.executeSql(args[i]).collect().forEachRemaining(row -> System.out.println(number + "\t" + row.getField(0)));
        }
    }
}
