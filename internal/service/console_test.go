package service

import "testing"

func TestOriginOfTheConsole(t *testing.T) {
	for _, test := range []struct {
		addr    string
		usesTLS bool
		hosts   []string
		want    string
	}{
		{"127.0.0.1:9192", false, []string{"regent"}, "http://127.0.0.1:9192"},
		{"[::1]:9192", false, nil, "http://[::1]:9192"},
		{"[::]:9192", false, nil, "http://localhost:9192"},
		{"[::]:9192", true, []string{"regent.example.com"}, "https://regent.example.com:9192"},
		{"192.0.2.1:9192", true, []string{"regent.example.com:443"}, "https://regent.example.com:9192"},
		{"unix:/run/regent.sock", false, nil, "http://localhost"},
	} {
		if got := originOf(test.addr, test.usesTLS, test.hosts); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}
