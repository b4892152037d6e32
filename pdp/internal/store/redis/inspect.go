package redis

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

// formatVersion covers the keys' names and what the script keeps in them.
const (
	formatVersion = 1
	formatKey     = "format"
)

// formatError holds the version that the store has.
type formatError string

func (found formatError) Error() string {
	version, err := strconv.Atoi(string(found))
	if err != nil || version <= formatVersion {
		return "the keys under this prefix are not Regent's: choose another with ?prefix="
	}
	return fmt.Sprintf("the store has format version %d and this release of Regent uses version %d: upgrade Regent", version, formatVersion)
}

var errCluster = errors.New("the server is in cluster mode, and Regent needs a single primary")

// lasting reports whether an error is one of configuration.
func lasting(err error) bool {
	_, format := errors.AsType[formatError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return format || untrusted || errors.Is(err, errCluster) ||
		goredis.IsAuthError(err) || goredis.IsPermissionError(err) || goredis.HasErrorPrefix(err, "DB index")
}

// inspect checks that the server is fit for use, and writes nothing to it.
func (s *Store) inspect(ctx context.Context, logger *slog.Logger, maxWait time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	// Hosted servers often forbid CONFIG, and seldom INFO.
	info := s.client.InfoMap(ctx, "memory", "cluster")
	if _, refused := errors.AsType[goredis.Error](info.Err()); info.Err() != nil && !refused {
		return info.Err()
	}
	if info.Item("Cluster", "cluster_enabled") == "1" {
		return errCluster
	}
	if err := s.checkFormat(ctx); err != nil {
		return err
	}
	switch policy := info.Item("Memory", "maxmemory_policy"); policy {
	case "noeviction":
	case "":
		logger.Warn("the store does not say whether it may evict keys; make sure that its maxmemory-policy is noeviction")
	default:
		logger.Warn("the store may evict keys, which would free quota; set its maxmemory-policy to noeviction", "maxmemory_policy", policy)
	}
	return nil
}

// checkFormat uses MGET, since to GET a missing key is an error, and the same one
// as a primary that Sentinels do not know.
func (s *Store) checkFormat(ctx context.Context) error {
	values, err := s.client.MGet(ctx, s.prefix+formatKey).Result()
	if errors.Is(err, goredis.Nil) {
		return errors.New("no Sentinel that answers knows a primary by this name")
	}
	for _, value := range values {
		if found, set := value.(string); set && found != strconv.Itoa(formatVersion) {
			return formatError(found)
		} else if set {
			s.created.CompareAndSwap(nil, unknownCreation)
		}
	}
	return err
}

const unknownCreation = "unknown"

// noteCreated warns if the store has been emptied, even if another replica has written to it since.
func (s *Store) noteCreated(created string) {
	before, _ := s.created.Swap(created).(string)
	if before != "" && created != before && (before != unknownCreation || created == "") {
		s.logger.Warn("the store has come back empty: its counts, approvals and rejections are lost; check that it persists its data")
	}
}

// inspectLater waits for a server that was down at the start.
func (s *Store) inspectLater(ctx context.Context, logger *slog.Logger, maxWait time.Duration) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
		switch err := s.inspect(ctx, logger, maxWait); {
		case err == nil:
			logger.Info("the store can be reached")
			return
		case lasting(err):
			logger.Error("the store cannot be used", "error", err)
			return
		}
	}
}
