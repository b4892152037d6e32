package listen

import "testing"

// This only asks what would be permitted, and binds nothing.
func TestBeyondLoopbackNeedsProtection(t *testing.T) {
	protected := map[Protection]bool{
		{}:                                  false,
		{CertFile: "c"}:                     false,
		{TokenFile: "t"}:                    false,
		{ClientCAFile: "ca"}:                false,
		{CertFile: "c", TokenFile: "t"}:     true,
		{CertFile: "c", ClientCAFile: "ca"}: true,
		{Insecure: true}:                    true,
	}
	loopback := map[string]bool{
		"127.0.0.1:1": true, "127.8.8.8:1": true, "[::1]:1": true, "localhost:1": true,
		":1": false, "0.0.0.0:1": false, "[::]:1": false, "192.0.2.1:1": false, "[::ffff:192.0.2.1]:1": false,
	}
	for opts, isProtected := range protected {
		for addr, isLoopback := range loopback {
			if _, err := permittedAddr(addr, opts); (err == nil) != (isLoopback || isProtected) {
				t.Errorf("%s with %+v: got %v", addr, opts, err)
			}
		}
	}
}
