package ranknode

import (
	"context"
	"encoding/json"
	"fmt"
)

// Call is a call whose value is a T. A function such as [ReserveCall] makes one, and so does each
// function of the file that your own node generates.
type Call[T any] struct {
	// Value is set once [Client.Atomic] has succeeded with this call.
	Value T
	wire  wireCall
}

// AnyCall is a *Call of any type.
type AnyCall interface {
	parts() (wire wireCall, value any)
}

// wireCall is a call as it stands in an Atomic.
type wireCall struct {
	FuncName string `json:"func_name"`
	Params   []any  `json:"params"`
}

// NewCall makes a call of any method.
func NewCall[T any](method string, params ...any) *Call[T] {
	return &Call[T]{wire: wireCall{method, neverNil(params)}}
}

func (call *Call[T]) parts() (wireCall, any) { return call.wire, &call.Value }

// Run makes the call alone, and returns its value.
func (call *Call[T]) Run(ctx context.Context, c *Client) (T, error) {
	return callAs[T](ctx, c, call.wire.FuncName, call.wire.Params)
}

// Atomic makes 1 to 100 calls in order, all or none, and sets the Value of each.
func (c *Client) Atomic(ctx context.Context, calls ...AnyCall) error {
	wires, targets := make([]wireCall, len(calls)), make([]any, len(calls))
	for place, call := range calls {
		wires[place], targets[place] = call.parts()
	}
	values, err := callAs[[]json.RawMessage](ctx, c, "Atomic", []any{wires})
	if err != nil {
		return err
	} else if len(values) != len(calls) {
		return fmt.Errorf("the Atomic succeeded, but has %d values for %d calls", len(values), len(calls))
	}
	for place, value := range values {
		if err := json.Unmarshal(value, targets[place]); err != nil {
			return fmt.Errorf("the Atomic succeeded, but value %d is not what its method returns: %w", place+1, err)
		}
	}
	return nil
}
