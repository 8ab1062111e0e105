package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/user"
	"slices"
	"strings"
	"syscall"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

const defaultNameNodePort = "8020"

var hdfsClients clients[hdfs.Client]

// callHDFS makes one attempt at something on the cluster that holds a place.
func callHDFS[T any](ctx context.Context, at place, call func(*hdfs.Client) (T, error)) (T, error) {
	client, err := hdfsClients.get(ctx, at.host, func() (*hdfs.Client, error) { return newHDFSClient(at.host) })
	if err != nil {
		return *new(T), err
	}
	return await(ctx, func() (T, error) {
		result, err := call(client)
		return result, hdfsError(err)
	})
}

// askHDFS retries what is safe to do twice.
func askHDFS[T any](ctx context.Context, at place, call func(*hdfs.Client) (T, error)) (T, error) {
	return retry(ctx, func() (T, error) { return callHDFS(ctx, at, call) })
}

// tellHDFS is askHDFS for a call with no result.
func tellHDFS(ctx context.Context, at place, call func(*hdfs.Client) error) error {
	_, err := askHDFS(ctx, at, func(c *hdfs.Client) (any, error) { return nil, call(c) })
	return err
}

// hdfsError marks the faults that may pass. The library gives those of the
// network as bare text, so they are whatever is not an answer from the cluster.
func hdfsError(err error) error {
	err = cause(err)
	var remote hdfs.Error
	if errors.As(err, &remote) {
		message, _, _ := strings.Cut(remote.Message(), "\n") // a stack trace follows
		err = fmt.Errorf("%s: %s", remote.Exception(), message)
		switch {
		case strings.HasSuffix(remote.Exception(), ".AccessControlException"):
			return fmt.Errorf("%w (%s)", fs.ErrPermission, message)
		case strings.HasSuffix(remote.Exception(), ".RetriableException"):
			return passingError{err}
		}
		return err
	}
	answers := []error{nil, fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, fs.ErrInvalid, syscall.ENOTDIR, ErrFolder, ErrChanged, errPastEnd}
	if slices.ContainsFunc(answers, func(answer error) bool { return errors.Is(err, answer) }) {
		return err
	}
	return passingError{err}
}

func newHDFSClient(host string) (*hdfs.Client, error) {
	options, err := hdfsOptions(host)
	if err != nil {
		// As text only: it is not the file that is missing or refused.
		return nil, errors.New(err.Error())
	}
	client, err := hdfs.NewClient(options)
	if err != nil {
		return nil, hdfsError(err)
	}
	// The library fetches these on first use, with no lock.
	if _, err := client.ServerDefaults(); err != nil {
		client.Close()
		return nil, hdfsError(err)
	}
	return client, nil
}

func hdfsOptions(host string) (options hdfs.ClientOptions, err error) {
	conf, err := hadoopconf.LoadFromEnvironment()
	if err != nil {
		return options, fmt.Errorf("loading the Hadoop settings: %w", err)
	}
	options = hdfs.ClientOptionsFromConf(conf)
	if host != "" {
		options.Addresses = conf.NamenodesForNameservice(host)
	}
	switch {
	case len(options.Addresses) > 0:
	case host == "":
		return options, errors.New("the URL names no name node, and neither does fs.defaultFS under HADOOP_CONF_DIR")
	default:
		options.Addresses = []string{host}
	}
	for i, address := range options.Addresses {
		if _, _, err := net.SplitHostPort(address); err != nil {
			options.Addresses[i] = address + ":" + defaultNameNodePort
		}
	}
	// The library shuns an entry for five seconds after its connection breaks.
	// With a second entry for each name node, a retry can go ahead at once.
	options.Addresses = slices.Repeat(options.Addresses, 2)
	options.NamenodeDialFunc = dialer(stallTimeout)
	options.DatanodeDialFunc = dialer(2 * stallTimeout) // an idle writer's heartbeats are 30 s apart
	options.DatanodeRecovery = true

	if file := os.Getenv("HADOOP_TOKEN_FILE_LOCATION"); file != "" {
		if options.Token, err = hdfs.LoadDelegationTokenFile(file); err != nil {
			return options, fmt.Errorf("loading HADOOP_TOKEN_FILE_LOCATION: %w", err)
		}
	} else if options.KerberosClient != nil {
		return options, errors.New("the cluster uses Kerberos: get a token with \"hdfs fetchdt FILE\", and set HADOOP_TOKEN_FILE_LOCATION to FILE")
	}
	if options.User = os.Getenv("HADOOP_USER_NAME"); options.User == "" {
		me, err := user.Current()
		if err != nil {
			return options, fmt.Errorf("set HADOOP_USER_NAME: %w", err)
		}
		options.User = me.Username
	}
	return options, nil
}
