package ranknode

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"time"
	"unicode/utf8"
)

// requestBytes is the most that a node takes as one request.
const requestBytes = 1 << 20

// request is one call, which is the same in each of its attempts.
type request struct {
	// head is the request's JSON without its closing brace, and without an id that is numbered.
	head []byte
	// id is the request id of a write. A numbered one comes from the first connection that it is sent on.
	id         string
	isNumbered bool
}

// wireReply is one line from a node.
type wireReply struct {
	FuncName  string             `json:"func_name"`
	Data      [1]json.RawMessage `json:"data"`
	ErrorCode *Code              `json:"errorcode"`
	Error     string             `json:"error"`
	Replayed  bool               `json:"replayed"`
}

// newRequest makes a read if rememberedFor is nil, and otherwise a write with this id or a numbered one.
func newRequest(method string, params []any, id string, rememberedFor *time.Duration) (*request, error) {
	// The encoder would replace the bad bytes, and so make one id of many.
	for _, text := range textsIn(append([]any{id}, params...)) {
		if !utf8.ValidString(text) {
			return nil, &RefusedError{CodeParameterNotMatch, fmt.Sprintf("%.48q is not UTF-8", text)}
		}
	}
	fields := struct {
		FuncName   string `json:"func_name"`
		Params     []any  `json:"params"`
		RequestID  string `json:"request_id,omitempty"`
		RequestTTL *int64 `json:"request_ttl,omitempty"`
	}{method, neverNil(params), id, nil}
	if rememberedFor != nil {
		fields.RequestTTL = Ptr(int64((*rememberedFor + time.Second - 1) / time.Second))
	}
	text, err := json.Marshal(fields)
	if err != nil {
		return nil, &RefusedError{CodeParameterNotMatch, err.Error()}
	} else if len(text) > requestBytes {
		message := fmt.Sprintf("the request is too long: the limit is %d bytes", requestBytes)
		return nil, &RefusedError{CodeLimitExceeded, message}
	}
	return &request{text[:len(text)-1], id, id == "" && rememberedFor != nil}, nil
}

// textsIn returns the strings among a call's parameters and options.
func textsIn(values []any) (texts []string) {
	for _, value := range values {
		switch value := value.(type) {
		case string:
			texts = append(texts, value)
		case []string:
			texts = append(texts, value...)
		case []CartItem:
			for _, item := range value {
				texts = append(texts, item.GoodID)
			}
		case []wireCall:
			for _, call := range value {
				texts = append(texts, textsIn(call.Params)...)
			}
		case optionFields:
			for _, option := range value {
				if text, isText := option.(*string); isText {
					texts = append(texts, *text)
				}
			}
		}
	}
	return texts
}

func (r *request) writeTo(out *bytes.Buffer) {
	out.Write(r.head)
	if r.isNumbered {
		out.WriteString(`,"request_id":` + strconv.Quote(r.id))
	}
	out.WriteString("}\n")
}

func parseReply(line []byte) (*wireReply, error) {
	var reply wireReply
	if err := json.Unmarshal(line, &reply); err != nil || reply.ErrorCode == nil {
		return nil, fmt.Errorf("it does not answer as a ranknode does; does it use TLS? It sent %.48q", line)
	}
	return &reply, nil
}

func (r *wireReply) refusal() *RefusedError {
	return &RefusedError{*r.ErrorCode, r.Error}
}
