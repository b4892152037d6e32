package scan

import "github.com/regent/regent/internal/toolspec"

// verbs gives the class of a tool whose name has one of them as its action.
var verbs = byWord(map[class]string{
	read: `get list read search find fetch show describe view lookup look inspect browse count check query retrieve
		grep glob ls cat head tail peek stat diff compare detect wait watch poll preview explain estimate calculate
		analyze analyse summarize validate ping whoami is has exists ocr`,
	write: `create add insert append put post set update upsert edit modify patch write save store upload download
		replace rename move copy duplicate clone fork merge push pull commit checkout switch stage unstage init
		send reply forward share publish comment submit invite assign unassign grant approve reject accept dismiss
		mark tag label star unstar pin unpin lock unlock enable disable toggle open close reopen start stop pause resume
		cancel interrupt abort connect disconnect attach detach link register subscribe unsubscribe follow unfollow
		import export sync restore archive schedule book make generate convert configure manage change fix format resolve
		refresh rotate renew increment record notify sign login logout place issue process capture confirm finalize
		complete transition navigate click drag scroll hover fill select`,
	execute: `run exec execute eval evaluate invoke call spawn launch trigger dispatch deploy apply install build compile
		migrate restart rerun retry type press tap`,
	financial: `pay charge refund transfer withdraw deposit buy sell purchase trade payout order donate swap stake mint`,
	destructive: `delete del remove rm rmdir destroy drop purge erase wipe truncate kill terminate revoke uninstall
		unlink flushall flushdb prune clear flush reset discard overwrite trash shutdown reboot deprovision teardown unpublish clean cleanup`,
})

var (
	// alwaysVerbs are hardly ever nouns, so they count wherever they stand in a name.
	alwaysVerbs = toolspec.NewVocabulary(`create add insert append set update upsert edit modify write save replace rename
		move send publish submit approve enable disable toggle cancel fix execute exec eval invoke spawn apply
		pay withdraw buy sell delete remove rm destroy drop purge erase wipe truncate kill terminate revoke uninstall
		prune clear flush reset overwrite`)
	// oftenNouns are the subject of a read that follows them, as in order_list.
	oftenNouns = toolspec.NewVocabulary(`issue comment commit label tag pull record process schedule link store book
		call build run order charge refund transfer deposit purchase trade payout`)
	conjunctions = toolspec.NewVocabulary("and or then")
	// reports end the name of a tool that only tells about something, as in git_status.
	reports = toolspec.NewVocabulary(`status info information details stats statistics metrics history log logs summary
		tree version health usage help schema screenshot snapshot balance`)
	// phrasalVerbs change something, though their first word reads.
	phrasalVerbs = toolspec.NewVocabulary("check_in check_out check_off drag_drop and_drop")

	moneyNouns = toolspec.NewVocabulary(`payment payments payout payouts refund refunds charge charges invoice invoices funds
		money withdrawal purchase trade transfer order orders subscription transaction usdc eth btc sol`)
	// vagueMoney is about money unless the name also has a word of notMoney.
	vagueMoney = toolspec.NewVocabulary("transfer order orders subscription transaction swap")
	notMoney   = toolspec.NewVocabulary(`file files data issue repository repo ownership call notification topic webhook event
		feed sort column columns slide slides layer layers work begin commit rollback sql db database`)

	// typingNouns make "send" execute.
	typingNouns = toolspec.NewVocabulary("keys key keystrokes input stdin signal command")
	// codeArguments hold a program, in whatever language.
	codeArguments = toolspec.NewVocabulary("sql cypher script javascript js python command commands cmd")
	queryKeys     = toolspec.NewVocabulary("query queries statement statements")
	queryLanguage = toolspec.NewVocabulary("sql cypher graphql sqlite postgres postgresql mysql pg db database")
	// actionKeys name an enum that chooses what the tool does.
	actionKeys = toolspec.NewVocabulary("action operation op method command subcommand mode")
)

// byWord gives a word that is in several lists the riskiest of their classes.
func byWord(lists map[class]string) map[string]class {
	classes := map[string]class{}
	for c, words := range lists {
		for word := range toolspec.NewVocabulary(words) {
			classes[word] = max(classes[word], c)
		}
	}
	return classes
}
