package observe

import (
	"strings"
	"testing"
)

func TestOnlyAnAddressIsTaken(t *testing.T) {
	for header, want := range map[string]string{
		"10.0.0.1": "10.0.0.1", "10.0.0.1:80": "10.0.0.1", "[2001:db8::1]:80": "2001:db8::1", "2001:db8::1": "2001:db8::1",
		"::ffff:10.0.0.1": "10.0.0.1", "fe80::1%any text": "fe80::1", "6.6.6.6, 10.0.0.1": "10.0.0.1",
		"": "invalid IP", "@": "invalid IP", "unix:": "invalid IP", "10.0.0.1, <b>": "invalid IP",
	} {
		if got := Forwarded([]string{"7.7.7.7", header}).String(); got != want {
			t.Errorf("%q gave %s, want %s", header, got, want)
		}
	}
}

func TestOnlyAWellFormedTraceIsTaken(t *testing.T) {
	const id, parent = "4bf92f3577b34da6a3ce929d0e0e4736", "-00f067aa0ba902b7-01"
	for header, want := range map[string]string{
		"00-" + id + parent: id, "01-" + id + parent + "-more": id,
		"00-" + id + parent + "-more": "", "01-" + id + parent + "x": "", "ff-" + id + parent: "", "00-" + id: "",
		"00-" + strings.ToUpper(id) + parent: "", "00-" + strings.Repeat("0", 32) + parent: "",
		"00-" + id + "-0000000000000000-01": "", "00--" + id[1:] + parent: "", "000" + id + parent: "",
	} {
		if got := (Entry{Traceparent: Traceparent(header)}).TraceID(); got != want {
			t.Errorf("%q gave %q, want %q", header, got, want)
		}
	}
	if got := Traceparent("00-"+id+parent, "00-"+id+parent); got != "" {
		t.Errorf("a repeated header gave %q", got)
	}
}
