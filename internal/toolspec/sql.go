package toolspec

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// databaseName is compiled only if it is needed, as a hook starts for each call.
	databaseName = `(?i)sql|postgres|maria|database|supabase|duck|clickhouse|snowflake|bigquery|redshift|cockroach|` +
		`planetscale|databricks|turso|oracle|athena|trino|(^|[^a-z])(pg|neon|d1)($|[^a-z])|db($|[^a-z]|hub)`

	queryWords   = NewVocabulary("query queries sql execute exec run apply migration statement transaction table")
	lookingWords = NewVocabulary("explain analyze validate format lint parse search docs generate translate")
	queryKeys    = NewVocabulary("query queries statement statements")
	queryTools   = []string{"write_query", "read_query", "apply_migration"}
)

// HoldsSQL reports whether an argument is SQL that the tool runs, going by the names
// of the argument, the tool and its server.
func HoldsSQL(server, tool, key string) bool {
	if lower := strings.ToLower(key); !strings.Contains(lower, "sql") && !queryKeys[lower] {
		return false
	}
	name := Words(key)
	if words := Words(BareName(tool)); !queryWords.Any(words) || lookingWords.Any(words) {
		return false
	}
	return slices.Contains(name, "sql") || regexp.MustCompile(databaseName).MatchString(server+" "+tool) || slices.Contains(queryTools, BareName(tool))
}
