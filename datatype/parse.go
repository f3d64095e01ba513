package datatype

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/scanner"
	"unicode"

	"github.com/ddt/ddt/internal/limit"
)

// defaultWord stands for a darray's default block length.
const defaultWord = "default"

// A ParseError says where in the text [Parse] stopped, and why.
type ParseError struct {
	Line, Column int   // both from 1; columns count characters, not bytes
	Err          error // wraps ErrSyntax, or is a constructor's error
}

func (e *ParseError) Error() string {
	return fmt.Sprintf("line %d, column %d: %v", e.Line, e.Column, e.Err)
}

// Unwrap returns e.Err.
func (e *ParseError) Unwrap() error { return e.Err }

// Parse reads a type from text. In this notation, a type T is either the name of a
// predefined type, such as float64, or one of these calls, whose arguments are in
// MPI's order:
//
//	dup(T)   contiguous(n, T)   resized(T, lb, extent)
//	vector(n, blocklen, stride, T)         hvector(n, blocklen, bytes, T)
//	indexed([blocklens], [displs], T)      hindexed([blocklens], [bytes], T)
//	indexed_block(blocklen, [displs], T)   hindexed_block(blocklen, [bytes], T)
//	struct([counts], [bytes], [T, ...])
//	subarray([sizes], [subsizes], [starts], c|fortran, T)
//	darray(size, rank, [gsizes], [block|cyclic|none, ...], [n|default, ...], [psizes], c|fortran, T)
//	view([shape], c|fortran, [subscripts], [axes], T)
//	f90_real(p, r)   f90_complex(p, r)   f90_integer(r)
//	value_index(T, T)   basic("name", size, align)   basic("name", size, align, kind)
//
// A view is NumPy's a[subscripts].transpose(axes) for an [Array] a, with subscripts
// such as [10:50:2, ::-1, 3]. If the list of axes is empty, the view is not transposed.
//
// Numbers are decimal, or hexadecimal after 0x. A comment runs from # to the end
// of its line. Letter case, white space, trailing commas and a byte order mark
// do not matter.
//
// Text of more than 256 MiB is [ErrTooLarge]. Any other error is a [*ParseError].
func Parse(notation string) (*Type, error) {
	if len(notation) > maxEncoded {
		return nil, tooLarge("the notation")
	}
	p := newParser(notation)
	d := p.parseType(0)
	if p.tok != scanner.EOF {
		p.unexpected("the end of the text")
	}
	if p.err != nil {
		return nil, p.err
	}
	return d.typ(), nil
}

// A parser descends recursively. It keeps its first error and from then on
// sees only the end of the text, so that rules need not check after each step.
type parser struct {
	s      scanner.Scanner
	tok    rune
	err    error
	basics map[basic]*Type // so that equal basic(...) calls give one type
}

// newParser returns a parser at the first token of notation.
func newParser(notation string) *parser {
	p := new(parser)
	p.s.Init(strings.NewReader(strings.TrimPrefix(notation, "\uFEFF")))
	p.s.Mode = scanner.ScanIdents | scanner.ScanStrings
	// Numbers are lexed as words, which keeps Go's octal rules out.
	p.s.IsIdentRune = func(r rune, _ int) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	p.s.Error = func(s *scanner.Scanner, msg string) { p.fail(s.Pos(), fmt.Errorf("%w: %s", ErrSyntax, msg)) }
	p.next()
	return p
}

func (p *parser) next() {
	p.tok = ' '
	for p.err == nil && unicode.IsSpace(p.tok) {
		if p.tok = p.s.Scan(); p.tok == '#' {
			p.skipComment()
		}
	}
	if p.err != nil {
		p.tok = scanner.EOF
	}
}

// skipComment reads the rest of the line as one blank.
func (p *parser) skipComment() {
	for r := p.s.Peek(); r != '\n' && r != '\r' && r != scanner.EOF; r = p.s.Peek() {
		p.s.Next()
	}
	p.tok = ' '
}

func (p *parser) fail(at scanner.Position, err error) {
	if p.err == nil {
		p.err = &ParseError{max(at.Line, 1), max(at.Column, 1), err}
	}
	p.tok = scanner.EOF
}

func (p *parser) unexpected(want string) {
	if p.err != nil {
		return
	}
	found := "the end of the text"
	if p.tok != scanner.EOF {
		found = fmt.Sprintf("%.40q", p.s.TokenText())
	}
	p.fail(p.s.Position, fmt.Errorf("%w: expected %s, found %s", ErrSyntax, want, found))
}

func (p *parser) accept(tok rune) bool {
	if p.tok != tok {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(tok rune) {
	if !p.accept(tok) {
		p.unexpected(strconv.Quote(string(tok)))
	}
}

// word returns the current token in lower case, or "" if it is not a word.
func (p *parser) word() string {
	if p.tok != scanner.Ident {
		return ""
	}
	return strings.ToLower(p.s.TokenText())
}

// choice reads one of words and returns its index.
func (p *parser) choice(words []string) int {
	i := slices.Index(words, p.word())
	if i < 0 {
		p.unexpected("one of " + strings.Join(words, ", "))
	}
	p.next()
	return i
}

func (p *parser) number() int {
	at, sign := p.s.Position, ""
	if p.accept('-') {
		sign = "-"
	} else {
		p.accept('+')
	}
	word, base := p.word(), 10
	digits, isHex := strings.CutPrefix(word, "0x")
	if isHex {
		base = 16
	}
	n, err := strconv.ParseInt(sign+digits, base, strconv.IntSize)
	if errors.Is(err, strconv.ErrRange) {
		p.fail(at, fmt.Errorf("%w: the number %.40s", ErrOverflow, sign+word))
	} else if err != nil {
		p.unexpected("a whole number")
	}
	p.next()
	return int(n)
}

func (p *parser) value(param param) int {
	switch {
	case param == paramOrder:
		return p.choice(orderWords)
	case param == paramDists:
		return p.choice(distributionWords)
	case param == paramDargs && p.word() == defaultWord:
		p.next()
		return 0
	}
	return p.number()
}

// list reads a bracketed list of items, of length want unless that is
// negative, and returns its length.
func (p *parser) list(want int, item func()) int {
	at, n := p.s.Position, 0
	p.expect('[')
	for p.err == nil && !p.accept(']') {
		item()
		n++
		if p.tok != ']' && !p.accept(',') {
			p.unexpected(`"," or "]"`)
		}
	}
	if want >= 0 && n != want {
		p.fail(at, fmt.Errorf("%w: this list has length %d, the one before it %d", ErrArgument, n, want))
	}
	return n
}

// parseType reads a type that lies inside depth calls.
func (p *parser) parseType(depth int) *desc {
	at, word := p.s.Position, p.word()
	if d := byName[word]; d != nil {
		p.next()
		return d
	}
	if !slices.Contains(callWords, word) {
		p.unknownName()
		return nil
	}
	// A pair and its basic types are calls, but no levels. Constructors apply
	// the exact limit.
	if depth > maxDepth+1 {
		p.fail(at, tooDeep(word, depth+1))
		return nil
	}
	p.next()
	p.expect('(')
	var construct func() (*Type, error)
	switch by := ByBasic + Constructor(slices.Index(callWords, word)); {
	case word == viewWord:
		construct = p.viewCall(depth + 1).build
	case by == ByBasic:
		b := p.basicCall()
		construct = func() (*Type, error) { return p.basicOf(b) }
	default:
		a := p.arguments(by, depth+1)
		construct = func() (*Type, error) { return rebuild(a) }
	}
	p.accept(',')
	if p.expect(')'); p.err != nil {
		return nil
	}
	t, err := construct()
	if err != nil {
		p.fail(at, err)
	}
	return t.desc()
}

// callWords lists what can be called: each constructor from ByBasic on, and
// then the view, which has none of its own.
var callWords = func() (words []string) {
	for _, c := range constructors[ByBasic:] {
		words = append(words, c.word)
	}
	return append(words, viewWord)
}()

func (p *parser) unknownName() {
	const want = "a predefined type or a constructor"
	if meant := suggest(p.word()); meant != "" {
		p.fail(p.s.Position, fmt.Errorf("%w: expected %s, found %.40q; did you mean %s?", ErrSyntax, want, p.s.TokenText(), meant))
	}
	p.unexpected(want)
}

func (p *parser) arguments(by Constructor, depth int) arguments {
	a := arguments{by: by}
	nums, listLen := 0, -1
	member := func() { a.members = limit.Append(a.members, p.parseType(depth)) }
	for i, param := range constructors[by].params {
		if i > 0 {
			p.expect(',')
		}
		switch param {
		case paramInt, paramOrder:
			a.nums[nums] = p.value(param)
			nums++
		case paramInts, paramDists, paramDargs:
			listLen = p.list(listLen, func() { a.ints = limit.Append(a.ints, p.value(param)) })
		case paramOld:
			a.old = p.parseType(depth)
		case paramMember:
			member()
		case paramMembers:
			p.list(listLen, member)
		}
	}
	return a
}

// basicCall reads the arguments of basic(...).
func (p *parser) basicCall() basic {
	name, err := strconv.Unquote(p.s.TokenText())
	if p.tok != scanner.String || err != nil {
		p.unexpected("a name in double quotes")
	}
	p.next()
	b := basic{name: name, storage: storage{kind: KindOpaque}}
	p.expect(',')
	b.size = p.number()
	p.expect(',')
	b.align = p.number()
	if p.accept(',') && p.tok != ')' {
		b.kind = KindByte + Kind(p.choice(kindWords[KindByte:]))
	}
	return b
}

func (p *parser) basicOf(b basic) (t *Type, err error) {
	if p.basics == nil {
		p.basics = make(map[basic]*Type)
	}
	if p.basics[b] == nil {
		p.basics[b], err = basicOf(b.name, b.storage)
	}
	return p.basics[b], err
}

// rebuild makes a type from arguments that were parsed or unmarshalled. It
// runs no attribute callbacks.
func rebuild(a arguments) (*Type, error) {
	switch {
	case a.by == ByValueIndex:
		return ValueIndex(a.members[0].typ(), a.members[1].typ())
	case a.by.isF90():
		return decodedF90(f90Call{a.by, a.nums})
	}
	return build(a)
}
