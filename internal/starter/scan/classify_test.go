package scan

import (
	"maps"
	"strings"
	"testing"

	"github.com/regent/regent/internal/toolspec"
)

func parse(t *testing.T, tools string) toolspec.List {
	t.Helper()
	list, err := toolspec.Parse([]byte("[" + strings.ReplaceAll(tools, "TEXT", `{"type": "string"}`) + "]"))
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func TestClassOfNames(t *testing.T) {
	for want, names := range map[class]string{
		read: `get_payment_status listInvoices search-code files.read git_status git_log directory_tree issue_read
			pull_request_read order_list get_workflow_run get_run_logs list_deleted_items get_delete_status get_commit
			slack_get_channel_history payment_status transfer_status take_screenshot getPost stripe__list_refunds get_dropdown`,
		write: `create_issue updateUser frobnicate target forget_me get_or_create_user search_replace mark_all_read check_out
			transfer_repository manage_notification_subscription begin_transaction update_list set_status log_event
			fetch_and_store drag_and_drop start_search git_commit create_snapshot set_sort_order 删除`,
		execute:   `run_tests executeQuery browser_evaluate send_keys actions_run_trigger query_execute press_key`,
		financial: `create_payment refund transfer_funds place_order sendMoney pay_invoice buy cancel_subscription process_refund`,
		destructive: `delete_file DeleteUser db.drop find_and_delete list_delete killProcess git_reset delete_payment_method
			bulk_remove get_then_purge delete_history clear_logs unlink flushall`,
	} {
		for name := range strings.FieldsSeq(names) {
			if got := assess(toolspec.Tool{Name: name}); got.class != want {
				t.Errorf("%s is %s, as %s; want %s", name, treatments[got.class].name, got.reason, treatments[want].name)
			}
		}
	}
}

func TestRiskierListWins(t *testing.T) {
	for range 100 { // The lists are visited in a random order.
		got := byWord(map[class]string{read: "a b c", destructive: "a", write: "a b"})
		if want := (map[string]class{"a": destructive, "b": write, "c": read}); !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestClassOfSchemasAndHints(t *testing.T) {
	for tool, want := range map[string]class{
		`"query", "inputSchema": {"properties": {"sql": TEXT}}`:                                    execute,
		`"read_query", "description": "Runs SQL", "inputSchema": {"properties": {"query": TEXT}}`:  execute,
		`"search", "description": "In a database", "inputSchema": {"properties": {"query": TEXT}}`: read,
		`"get_country", "inputSchema": {"properties": {"code": TEXT}}`:                             read,
		`"get_info", "inputSchema": {"properties": {"command": TEXT}}`:                             execute,
		`"get_rate", "inputSchema": {"properties": {"amount": {}, "currency": TEXT}}`:              read,
		`"send", "inputSchema": {"properties": {"amount": {}, "currency": TEXT}}`:                  financial,
		`"user_status", "inputSchema": {"properties": {"new_status": TEXT}}`:                       write,
		`"view", "inputSchema": {"properties": {"command": {"enum": ["show", "insert"]}}}`:         write,
		`"get_it", "annotations": {"readOnlyHint": false}`:                                         write,
		`"get_it", "annotations": {"destructiveHint": true, "readOnlyHint": true}`:                 destructive,
		`"get_it", "annotations": {"title": "Get it"}`:                                             read,
		`"frobnicate", "annotations": {"readOnlyHint": true}`:                                      write,
		`"delete_it", "annotations": {"destructiveHint": false, "readOnlyHint": true}`:             destructive,
		`"open_terminal_ui", "annotations": {"readOnlyHint": true}`:                                destructive,
	} {
		if got := assess(parse(t, `{"name": `+tool+`}`).Tools[0]); got.class != want {
			t.Errorf("%s is %s, as %s; want %s", tool, treatments[got.class].name, got.reason, treatments[want].name)
		}
	}
}
