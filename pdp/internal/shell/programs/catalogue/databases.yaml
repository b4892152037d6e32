# Database clients.

psql pgcli:
  options: -c|--command= -f|--file= -d|--dbname= -h|--host= -p|--port= -U|--username= -v|--set|--variable= -o|--output=
    -L|--log-file= -F|--field-separator= -P|--pset= -l|--list -t|--tuples-only -A|--no-align -q|--quiet
  risky: -o -L
  uses: [queries: -c, reads: -f, writes: -o -L]
mysql mariadb mycli:
  like: mysqladmin
  options: -e|--execute= --init-command= --tee= --pager=?
  risky: --tee --pager
  uses: [queries: -e --init-command, writes: --tee]
mysqladmin mariadb-admin:
  options: -u|--user= -p|--password=? -h|--host= -P|--port= -S|--socket= -D|--database= --defaults-file= --defaults-extra-file=
    -f|--force
  uses: []
dropdb createdb: {options: "-h|--host= -p|--port= -U|--username= --if-exists -f|--force -V|--version -?|--help", uses: []}
sqlite3 sqlite duckdb litecli:
  style: single-dash
  options: -cmd|-c|-s= -init= -separator= -newline= -nullvalue= -readonly -header -csv -json -line -column -box -table -markdown -batch -bail
  database: first
  uses: [queries: rest -cmd, reads: first -init]
mongosh mongo:
  options: --eval= -f|--file= --host= --port= -u|--username= -p|--password= --authenticationDatabase= --quiet
  uses: [queries: --eval, reads: -f]
redis-cli valkey-cli keydb-cli:
  effects:
    reset: del|unlink <lists-keys
    lists-keys: keys \*, --scan !--pattern, --scan --pattern=\*
  style: leading
  options: -h= -p= -a|--pass= -n= -u= -s= -r= -i= -d= --user= --eval= --rdb= --cacert= --cert= --key= --tls --raw -c --scan --pattern=
  risky: --rdb
  uses: [queries: first, writes: --rdb]
sqlcmd: {options: -Q= -q= -S= -U= -P= -d= -i= -o=, risky: -o, uses: [queries: -Q -q, reads: -i, writes: -o]}
cqlsh cockroach: {options: -e|--execute= -f|--file= -u= -p= -k= --url= --host=, uses: [queries: -e, reads: -f]}
clickhouse-client clickhouse snowsql: {options: -q|--query= -h|--host= -u|--user= -d|--database=, uses: [queries: -q]}
usql mysqlsh trino presto beeline spark-sql: {options: -c|-e|--command|--execute= -f|--file=, uses: [queries: -c, reads: -f]}
snow dolt:
  effects:
    queries: sql
