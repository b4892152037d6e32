package regent.presets.data_loss_test

import data.regent.presets.data_loss
import data.regent.presets.fixtures_test as fixtures

asks(program, text) if {
	queries := [fixtures.fact({"program": program, "text": text})]
	count(data_loss.matches) == 1 with input.shell.internal.queries as queries
}

test_every_row if {
	asks("psql", "select 1; truncate a")
	asks("psql", "update a set b = (select b from c where c.id = a.id)")
	asks("mysql", "delete from a # where id = 1")
	asks("mongosh", "db.a.deleteMany({ })")
}

test_some_rows if {
	not asks("psql", "delete from a where id in (select id from b)")
	not asks("mysql", "select truncate(1.5, 0)")
	not asks("mongosh", "db.a.deleteMany({id: 1})")
}
