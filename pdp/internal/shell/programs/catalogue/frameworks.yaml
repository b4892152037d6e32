# Frameworks and migration tools, with the commands that empty a database.

prisma:
  effects:
    reset: migrate reset, db push --force-reset|--accept-data-loss
    queries: db execute
drizzle-kit:
  effects:
    reset: push|push:* --force
typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm mikro-orm-esm:
  effects:
    reset: schema:drop|schema:fresh|migration:fresh
sequelize sequelize-cli:
  effects:
    reset: db:drop|db:migrate:undo:all|db:seed:undo:all
knex:
  effects:
    reset: migrate:rollback --all
ace ace.js adonis artisan craft spark:
  effects:
    reset: migrate:fresh|migrate:refresh|migrate:reset|migration:fresh|migration:refresh|migration:reset|db:wipe|db:truncate
    queries: db
    console-perl: tinker # Calls are written in PHP as they are in Perl.
db-migrate graphile-migrate payload:
  effects:
    reset: reset|db:drop|migrate:fresh|migrate:reset|migrate:refresh
redwood rw blitz:
  effects:
    starts: prisma
sail:
  effects:
    destroy: down -v|--volumes
    starts: artisan|php
console symfony:
  effects:
    reset: ... doctrine:database:drop|d:d:d, ... doctrine:schema:drop|d:s:d -f|--force,
      ... doctrine:fixtures:load|d:f:l !--append, ... doctrine:migrations:migrate first|0
doctrine:
  effects:
    reset: orm:schema-tool:drop -f|--force
phinx yii cake:
  effects:
    reset: ... rollback -t|--target=0, migrate/fresh, migrate/down all
wp:
  effects:
    reset: db reset|drop|clean, site empty
    queries: db query|cli
drush:
  effects:
    reset: ... sql-drop|sql:drop|sql-create|sql:create|site-install|site:install|si
    queries: ... sql-query|sql:query|sqlq|sql-cli|sql:cli|sqlc
manage.py django-admin django-admin.py django:
  effects:
    reset: flush|reset_db|reset_schema, migrate * zero !--plan !--fake
    queries: dbshell
    console-python: shell|shell_plus
alembic flask aerich:
  effects:
    reset: ... downgrade base !--sql, ... drop|drop-db|drop_db|drop-all|drop_all|reset-db|reset_db
    console-python: ... shell
airflow:
  effects:
    reset: db reset
rails rake hanami:
  uses: []
  effects:
    reset: ... db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:truncate_all|db:migrate:reset|db:seed:replant !-n
      !<test-env !RAILS_ENV=test,
      ... db:schema:load|db:structure:load|db:setup !<test-env !RAILS_ENV=test !-n, db:migrate ... VERSION=0, db drop
    publish: release
    queries: dbconsole|db
    console-ruby: runner|r|console|c
    reveal: credentials:show|credentials:fetch
  subcommands: {}
mix:
  effects:
    reset: ... ecto.drop*|ecto.reset*|ash.reset|ash_postgres.drop !<test-env, ecto.rollback --all
    publish: hex.publish
dotnet:
  effects:
    reset: ef|dotnet-ef database drop, ef|dotnet-ef database update 0
    publish: nuget push|delete
    starts: tool run *
    reveal: user-secrets list
dotnet-ef:
  effects:
    reset: database drop, database update 0
flyway liquibase:
  effects:
    reset: ... clean|drop-all|dropAll
diesel sqlx sea-orm-cli sea dbmate:
  effects:
    reset: database|db reset|drop, drop, migrate fresh|refresh|reset, migration revert|redo -a|--all
goose soda buffalo:
  effects:
    reset: ... reset|drop !create, ... down-to 0
migrate:
  style: single-dash
  options: -path= -database= -source= -all -f -verbose
  effects:
    reset: drop, down $
  subcommands: {}
edgedb gel:
  effects:
    reset: database|branch wipe|drop
    destroy: instance destroy
hasura:
  effects:
    reset: migrate apply --down=all
mongorestore:
  effects:
    reset: --drop
pg_restore:
  effects:
    reset: -c|--clean -d|--dbname
pg_dropcluster:
  effects:
    reset: "*"
