package storage

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/tarn/tarn/internal/parallel"
)

const (
	dialTimeout = 10 * time.Second
	// maxConnections to one host lets two of a search's largest rounds run at once.
	maxConnections = 256
)

// stallTimeout is how long a server may stay silent. A whole transfer has no
// limit, since its size has none.
var stallTimeout = 30 * time.Second

// dialer returns a function that makes connections which fail once they have
// been silent for the given time.
func dialer(patience time.Duration) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedConn{conn, patience}, nil
	}
}

// A watchedConn moves both deadlines with each call, so that the wait for an
// answer does not run out while the question is still being sent.
type watchedConn struct {
	net.Conn
	patience time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.patience)) // if this fails, so does the read
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.patience)) // if this fails, so does the write
	return c.Conn.Write(p)
}

// tune readies a transport for rounds of parallel ranged reads. It keeps to
// HTTP/1.1, where a stalled response is a silent connection.
func tune(t *http.Transport) {
	t.Proxy = http.ProxyFromEnvironment
	t.DialContext = dialer(stallTimeout)
	t.IdleConnTimeout = stallTimeout * 2 / 3
	t.MaxConnsPerHost, t.MaxIdleConnsPerHost, t.MaxIdleConns = maxConnections, maxConnections, 0
	t.DisableCompression = true
	t.Protocols = new(http.Protocols)
	t.Protocols.SetHTTP1(true)
	if t.TLSClientConfig != nil {
		t.TLSClientConfig.NextProtos = nil
	}
}

// clients holds the clients of one kind of store, each made when it is first
// needed and then kept, with its connections, for the life of the process.
type clients[T any] struct {
	made   sync.Map
	making singleflight.Group
}

// get returns the client for a key. A failure to make it is not remembered.
func (c *clients[T]) get(ctx context.Context, key string, connect func() (*T, error)) (*T, error) {
	if client, ok := c.made.Load(key); ok {
		return client.(*T), nil
	}
	return await(ctx, func() (*T, error) {
		client, err, _ := c.making.Do(key, func() (any, error) {
			if client, ok := c.made.Load(key); ok {
				return client, nil
			}
			client, err := guarded(connect)
			if err == nil {
				c.made.Store(key, client)
			}
			return client, err
		})
		return client.(*T), err
	})
}

// guarded returns a panic in a call as its error.
func guarded[T any](call func() (T, error)) (result T, err error) {
	err = parallel.Guard(func() (err error) {
		result, err = call()
		return err
	})
	return result, err
}

// await calls a function that takes no context, and leaves it to finish alone
// if ctx ends first.
func await[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = guarded(call)
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}
