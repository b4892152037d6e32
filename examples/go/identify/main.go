// Identify serves tools over HTTP to the callers that regent.yaml names, and
// follows the file as tokens are created and revoked.
//
//	cd examples/go/identify
//	TOKEN=$(regent grant create support-bot)
//	go run . &
//	curl -H "Authorization: Bearer $TOKEN" -d '{"amount": 20}' http://127.0.0.1:8080/tools/refund
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"

	"github.com/regent/regent"
	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/pdp"
)

func main() {
	if err := serve(); err != nil {
		log.Fatal(err)
	}
}

func serve() error {
	engine, err := regent.OpenConfig("regent.yaml", regent.Options{Follow: true})
	if err != nil {
		return err
	}
	defer engine.Close()
	return http.ListenAndServe("127.0.0.1:8080", tools(engine))
}

func tools(callers identity.Resolver) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /tools/{name}", func(w http.ResponseWriter, r *http.Request) {
		who, err := callers.Resolve(r.Context(), identity.Request{Host: r.Host, Path: r.RequestURI, Header: r.Header.Values})
		if _, isCredential := errors.AsType[*identity.CredentialError](err); isCredential {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
			return
		}
		arguments, err := io.ReadAll(http.MaxBytesReader(w, r.Body, pdp.DefaultMaxRequestBytes))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		// The identity's Decider judges by the same version of the files that identified it.
		call := pdp.Call{Caller: who.Caller, Tool: r.PathValue("name"), Arguments: arguments}
		if decision := who.Decider.Decide(r.Context(), call); !decision.Allowed() {
			http.Error(w, decision.Reason, http.StatusForbidden)
			return
		}
		fmt.Fprintf(w, "Allowed for %s.\n", who.Caller.Grant) // A real server runs the tool here.
	})
	return mux
}
