package storage

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// useHadoopSettings makes these the only Hadoop settings.
func useHadoopSettings(t *testing.T, settings map[string]string) {
	text := "<configuration>"
	for name, value := range settings {
		text += fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", name, value)
	}
	folder := t.TempDir()
	check(t, os.WriteFile(filepath.Join(folder, "core-site.xml"), []byte(text+"</configuration>"), 0o600))
	t.Setenv("HADOOP_CONF_DIR", folder)
}

// listen hands each connection to a function, and returns the address.
func listen(t *testing.T, handle func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

func TestNameNodesComeFromTheURLOrTheSettings(t *testing.T) {
	useHadoopSettings(t, map[string]string{
		"fs.defaultFS": "hdfs://lake", "dfs.nameservices": "lake", "dfs.ha.namenodes.lake": "a,b",
		"dfs.namenode.rpc-address.lake.a": "a:1", "dfs.namenode.rpc-address.lake.b": "b:2",
	})
	t.Setenv("HADOOP_USER_NAME", "reader")
	for host, want := range map[string][]string{"": {"a:1", "b:2"}, "lake": {"a:1", "b:2"}, "c:3": {"c:3"}, "c": {"c:8020"}} {
		options, err := hdfsOptions(host)
		if err != nil || !slices.Equal(options.Addresses, slices.Repeat(want, 2)) || options.User != "reader" {
			t.Errorf("host %q: %v as %q, %v; want %v", host, options.Addresses, options.User, err, want)
		}
	}
}

func TestBadHadoopSettingsAreExplained(t *testing.T) {
	useHadoopSettings(t, map[string]string{"hadoop.security.authentication": "kerberos"})
	_, err := hdfsOptions("")
	wantMessage(t, err, "names no name node")
	_, err = hdfsOptions("node")
	wantMessage(t, err, "HADOOP_TOKEN_FILE_LOCATION")
}

func TestABrokenNameNodeIsGivenUp(t *testing.T) {
	useHadoopSettings(t, nil)
	location := "hdfs://" + listen(t, func(net.Conn) {}) + "/file"
	wantMessage(t, firstRead(t.Context(), location), "tried 5 times")
	_, err := CreateExclusive(t.Context(), location)
	wantError(t, err, errors.ErrUnsupported)
}

func TestTheWaitForANameNodeCanBeCancelled(t *testing.T) {
	useHadoopSettings(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	address := listen(t, func(net.Conn) {
		cancel()
		<-t.Context().Done()
	})
	wantError(t, firstRead(ctx, "hdfs://"+address+"/file"), context.Canceled)
}
