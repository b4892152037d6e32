# host_in, where some of the hosts are ranges of addresses. Outcomes are those of
# regent.check, whose url_host refuses spellings such as 0x7f.1 and 2130706433.
package regent.addresses

import data.regent.check

host_in(value, hosts) := listed(host, hosts) if {
	host := check.url_host(value)
} else := check.host_in(value, hosts)

host_not_in(value, hosts) := false if value == null

else := check.opposite(value, host_in(value, hosts))

listed(host, hosts) if {
	check.host_listed(host, hosts)
} else if {
	some range in ranges(hosts)
	within(host, range)
} else := "its host must be the address itself, and not one that can stand for another" if {
	some range in ranges(hosts)
	may_reach(host, range)
} else := false

ranges(hosts) := {host | some host in hosts; contains(host, "/")}

# OPA takes ::ffff:10.0.0.1 for 10.0.0.1, as clients do.
within(host, range) if {
	check.network(host)
	net.cidr_contains(range, trim(host, "[]"))
}

may_reach(host, range) if {
	is_this_machine(host)
	some loopback in ["127.0.0.1", "::1"]
	net.cidr_contains(range, loopback)
}

# These carry an IPv4 address, to which a gateway may forward: NAT64, 6to4, and the
# translated and compatible forms.
may_reach(host, range) if {
	not contains(range, ":")
	not within(host, "::/127")
	some carrier in ["64:ff9b::/96", "64:ff9b:1::/48", "2002::/16", "::ffff:0:0:0/96", "::/96"]
	within(host, carrier)
}

is_this_machine(host) if regex.match(`(^|\.)localhost$`, host)

is_this_machine(host) if {
	some unspecified in ["0.0.0.0/32", "::/128"]
	within(host, unspecified)
}
