package inline

import (
	"slices"
	"strings"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/table"
	"github.com/regent/regent/pdp/internal/shell/word"
)

var (
	// sqlMethods are how database drivers take a statement.
	sqlMethods = table.Set(`execute executescript exec_driver_sql exec query run prepare raw unsafe sql statement unprepared do
		$executeRaw $executeRawUnsafe $queryRaw $queryRawUnsafe`)
	// changesRows tells SQL from the other texts that methods of those names get.
	changesRows = lazy.Regexp(`(?i)(^|;)\s*(drop\s+\w|truncate\s+[^-\s]|delete\s+from\s|update\s+\S+\s+set\s)`)

	wipingMethods = table.Set("delete delete_all destroy_all truncate deleteMany delete_many drop_all drop_database dropDatabase flushall flushdb")
	// wipes matches the chains with which an ORM or a driver empties a table or more.
	wipes = lazy.Regexp(`(\.objects\.all\(\)|\.query\(…?\))\.delete\(\)$|\.(deleteMany|delete_many)\(\)$|` +
		`^(knex|db)\(…\)\.(truncate|delete)\(\)$|` +
		`^([A-Z]\w*\.)+(all\.)?(delete_all|destroy_all|truncate)(\(\))?$|\.(drop_all|drop_database|dropDatabase|flushall|flushdb)\b[^.]*$`)

	// scratch matches what code says when its database is in memory or temporary.
	scratch = lazy.Regexp(`:memory:|sqlite://["']|/tmp/|\btempfile\b|\btmpdir\b|duckdb\.(connect\(\)|sql\b)|fakeredis|mongomock`)
)

// called reports what the call of an unknown method does to a database, and returns
// the chain of its result.
func (e *evaluator) called(chain string, args arguments) string {
	method := chain[strings.LastIndexByte(chain, '.')+1:]
	// A regular expression has exec too, and no name.
	if sql := args.first(); sqlMethods[method] && (method != chain && chain[0] != '.' || chain == "sql") {
		if sql.kind == name {
			sql = e.variables[sql.written].value
		}
		if sql = e.charge(sql); sql.isText() && changesRows().MatchString(sql.parts.word().String()) {
			e.uses = append(e.uses, programs.Use{Access: programs.Query, Word: sql.parts.word()})
		}
	}
	if len(args) == 0 || len(args) == 1 && args[0].kind == object && len(args[0].fields) == 0 {
		chain += "()"
	} else {
		chain += "(…)"
	}
	e.noteWipe(chain, method)
	return chain[max(0, len(chain)-maxName):]
}

// noteWipe reports a method that empties a table as the SQL that does the same.
func (e *evaluator) noteWipe(chain, method string) {
	if wipingMethods[method] && wipes().MatchString(chain) {
		e.uses = append(e.uses, programs.Use{Access: programs.Query, Word: word.Of("TRUNCATE")})
	}
}

// withoutScratch leaves out the queries of code whose database is of no value.
func withoutScratch(uses []programs.Use, code []word.Word) []programs.Use {
	isQuery := func(use programs.Use) bool { return use.Access == programs.Query }
	if slices.ContainsFunc(uses, isQuery) && scratch().MatchString(word.Join(code, "\n").String()) {
		return slices.DeleteFunc(uses, isQuery)
	}
	return uses
}
