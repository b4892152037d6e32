package regent.addresses_test

import data.regent.addresses

private := {"10.0.0.0/8", "127.0.0.0/8", "fc00::/7", "wiki.example.com"}

outcome(host) := addresses.host_in(concat("", ["http://", host, "/"]), private)

test_inside[host] if {
	some host in [
		"10.0.0.0", "10.255.255.255:80", "u@10.1.2.3.", "[::ffff:10.0.0.1]", "[0:0:0:0:0:FFFF:a00:1]",
		"[FD00::1]", "wiki.example.com",
	]
	outcome(host) == true
}

test_outside[host] if {
	some host in ["11.0.0.0", "9.255.255.255", "[::ffff:11.0.0.1]", "[fe00::]", "[::1]", "10.0.0.1.example.com"]
	outcome(host) == false
}

test_other_spellings_cannot_be_told[host] if {
	some host in [
		"167772161", "0xa000001", "012.0.0.1", "10.1", "10.0.0.01", "%31%30.0.0.1", "１０.0.0.1", "10。0。0。1",
		"0", "0.0.0.0", "[::]", "[::ffff:0.0.0.0]", "LocalHost.", "a.localhost", "[fd00::1%25eth0]",
		"[64:ff9b::10.0.0.1]", "[2002:a00:1::]", "[::10.0.0.1]", "[::ffff:0:10.0.0.1]",
	]
	is_string(outcome(host))
}

test_an_alias_matters_only_to_its_range if {
	addresses.host_in("http://localhost", {"10.0.0.0/8"}) == false
	addresses.host_in("http://localhost", {"127.0.0.0/8", "localhost"}) == true
	addresses.host_in("http://[2002:a00:1::]", {"fc00::/7"}) == false
}
