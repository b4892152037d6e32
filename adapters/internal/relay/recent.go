package relay

import (
	"container/list"
	"time"
)

// maxRecentBytes bounds the arguments that one table keeps.
const maxRecentBytes = 64 << 20

// recent holds the latest [MaxPending] values, until they expire. The zero value is
// ready to use. It needs a lock.
type recent[K comparable, V any] struct {
	byKey map[K]*list.Element
	order list.List
	bytes int
}

type recentEntry[K comparable, V any] struct {
	key     K
	value   V
	bytes   int
	expires time.Time
}

// put adds a value, and returns the keys that had to go before their time.
func (r *recent[K, V]) put(key K, value V, bytes int, keep time.Duration) (evicted []K) {
	if r.remove(key); r.byKey == nil {
		r.byKey = map[K]*list.Element{}
	}
	now := time.Now()
	r.byKey[key] = r.order.PushBack(recentEntry[K, V]{key, value, bytes, now.Add(keep)})
	r.bytes += bytes
	for r.order.Len() > 1 {
		oldest := r.order.Front().Value.(recentEntry[K, V])
		if now.Before(oldest.expires) {
			if r.order.Len() <= MaxPending && r.bytes <= maxRecentBytes {
				break
			}
			evicted = append(evicted, oldest.key)
		}
		r.remove(oldest.key)
	}
	return evicted
}

func (r *recent[K, V]) get(key K) (value V, found bool) {
	if element := r.byKey[key]; element != nil {
		if entry := element.Value.(recentEntry[K, V]); time.Now().Before(entry.expires) {
			return entry.value, true
		}
		r.remove(key)
	}
	return value, false
}

func (r *recent[K, V]) remove(key K) {
	if element := r.byKey[key]; element != nil {
		r.bytes -= r.order.Remove(element).(recentEntry[K, V]).bytes
		delete(r.byKey, key)
	}
}

func (r *recent[K, V]) values(yield func(V) bool) {
	now := time.Now()
	for element := r.order.Back(); element != nil; element = element.Prev() {
		if entry := element.Value.(recentEntry[K, V]); !now.Before(entry.expires) || !yield(entry.value) {
			return
		}
	}
}
