package sqlite

import (
	"database/sql"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
)

func (tx *transaction) SpendRecord(id string) (store.SpendRecord, bool) {
	if tx.lastSpendRecord == nil {
		last, _ := selectOne(tx, scanValue[string], "SELECT id FROM receipts ORDER BY id DESC LIMIT 1")
		tx.lastSpendRecord = &last
	}
	if id > *tx.lastSpendRecord { // A new decision's id nearly always is.
		return store.SpendRecord{}, false
	}
	return selectOne(tx, scanSpendRecord, "SELECT id, secret_hash, expires, postings FROM receipts WHERE id = ?", id)
}

func (tx *transaction) PutSpendRecord(r store.SpendRecord) {
	if tx.lastSpendRecord != nil {
		*tx.lastSpendRecord = max(*tx.lastSpendRecord, r.ID)
	}
	tx.exec("REPLACE INTO receipts (id, secret_hash, expires, postings) VALUES (?, ?, ?, ?)",
		r.ID, r.SecretHash[:], int64(r.Expires), encodeCharges(r.Charges))
}

func (tx *transaction) DeleteSpendRecords(t store.Instant, limit int) int {
	deleted, _ := tx.exec(`DELETE FROM receipts WHERE id IN
		(SELECT id FROM (SELECT id, expires FROM receipts ORDER BY id LIMIT +?) WHERE expires <= ?)`, limit, t)
	return int(deleted)
}

const chargeSize = 3 * 8

func encodeCharges(charges []store.AppliedCharge) []byte {
	var data []byte
	for _, p := range charges {
		for _, n := range [...]int64{int64(p.Counter), int64(p.Expires), int64(p.Amount)} {
			data = binary.BigEndian.AppendUint64(data, uint64(n))
		}
	}
	return data
}

func scanSpendRecord(rows *sql.Rows, r *store.SpendRecord) error {
	var hash, charges []byte
	if err := rows.Scan(&r.ID, &hash, &r.Expires, &charges); err != nil {
		return err
	}
	if len(hash) != len(r.SecretHash) || len(charges)%chargeSize != 0 {
		return fmt.Errorf("%w: a receipt has the wrong length", errDamaged)
	}
	copy(r.SecretHash[:], hash)
	for data := range slices.Chunk(charges, chargeSize) {
		r.Charges = append(r.Charges, store.AppliedCharge{
			Counter: store.CounterID(binary.BigEndian.Uint64(data)),
			Expires: store.Instant(binary.BigEndian.Uint64(data[8:])),
			Amount:  amount.Amount(binary.BigEndian.Uint64(data[16:])),
		})
	}
	return nil
}
