import module java.base;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionLengthAttribute;
import org.apache.lucene.analysis.tokenattributes.TermToBytesRefAttribute;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefBuilder;
import org.apache.lucene.util.CharsRefBuilder;
import org.apache.lucene.util.IntsRefBuilder;

/** Runs chains over texts. The columns of their tokens keep their room from one request to the next. */
final class Analysis {
  private static final String FIELD = "text";
  private static final int CHAINS_KEPT = 16;

  private final SequencedMap<List<Object>, Analyzer> built = new LinkedHashMap<>(); // the latest used last
  private final Text text = new Text();
  private final BytesRefBuilder word = new BytesRefBuilder();
  private final IntsRefBuilder owners = new IntsRefBuilder();
  private final IntsRefBuilder positions = new IntsRefBuilder();
  private final IntsRefBuilder lengths = new IntsRefBuilder();
  private final Reply.Texts terms = new Reply.Texts();
  private final Reply.Texts words = new Reply.Texts();

  /** Replies with the files that the chain reads. Some settings are refused only when a chain first runs. */
  void check(Request request, Reply reply) throws IOException, ReflectiveOperationException {
    Chain chain = Chain.of(request.rest());
    try (Analyzer analyzer = chain.analyzer(); TokenStream stream = analyzer.tokenStream(FIELD, "")) {
      stream.reset();
    } catch (RuntimeException error) {
      throw new Refusal("Lucene refuses the chain: " + Refusal.reason(error));
    }
    for (Path file : chain.files()) {
      reply.add(file.toString());
    }
  }

  void analyse(Request request, Reply reply) throws IOException, ReflectiveOperationException {
    String state = request.text();
    boolean isQuery = request.flag();
    boolean withWords = request.flag();
    Request.Texts texts = request.texts();
    List<String> described = request.rest();
    List<Object> key = List.of(state, described);
    Analyzer analyzer = built.containsKey(key) ? built.remove(key) : Chain.of(described).analyzer();
    List.of(owners, positions, lengths).forEach(IntsRefBuilder::clear);
    List.of(terms, words).forEach(Reply.Texts::clear);
    Attributes attributes = null;
    for (int at = 0; at < texts.size(); at++) {
      TokenStream stream = analyzer.tokenStream(FIELD, text.of(texts.get(at)));
      attributes = attributes == null ? new Attributes(stream) : attributes; // an analyser reuses its stream
      addTokens(at, stream, attributes, isQuery, withWords);
    }
    keep(key, analyzer); // only now, as a failure leaves its stream unfit for use
    reply.add(owners).add(positions).add(lengths).add(terms).add(words);
  }

  private void addTokens(int owner, TokenStream stream, Attributes token, boolean isQuery, boolean withWords)
      throws IOException {
    stream.reset();
    int position = -1;
    while (stream.incrementToken()) {
      position += token.increment.getPositionIncrement();
      if (position < 0 && !isQuery) {
        throw new Refusal("the chain stacks a text's first token on nothing, which Lucene refuses to index");
      }
      position = Math.max(position, 0);
      owners.append(owner);
      positions.append(position);
      lengths.append(token.length.getPositionLength());
      terms.append(token.term.getBytesRef());
      if (withWords) {
        int end = Math.min(token.offsets.endOffset(), text.chars.length());
        int start = Math.min(token.offsets.startOffset(), end);
        word.copyChars(text.chars.chars(), start, end - start);
        words.append(word.get());
      }
    }
    stream.end();
    stream.close();
  }

  private void keep(List<Object> key, Analyzer analyzer) {
    built.put(key, analyzer);
    if (built.size() > CHAINS_KEPT) {
      built.pollFirstEntry().getValue().close();
    }
  }

  private static final class Attributes {
    final TermToBytesRefAttribute term;
    final PositionIncrementAttribute increment;
    final PositionLengthAttribute length;
    final OffsetAttribute offsets;

    Attributes(TokenStream stream) {
      term = stream.getAttribute(TermToBytesRefAttribute.class);
      increment = stream.addAttribute(PositionIncrementAttribute.class);
      length = stream.addAttribute(PositionLengthAttribute.class);
      offsets = stream.addAttribute(OffsetAttribute.class);
    }
  }

  /** One reader for all texts, since most are a single word. */
  private static final class Text extends Reader {
    final CharsRefBuilder chars = new CharsRefBuilder();
    private int next;

    Text of(BytesRef utf8) {
      chars.copyUTF8Bytes(utf8);
      next = 0;
      return this;
    }

    @Override
    public int read(char[] buffer, int start, int room) {
      if (next == chars.length()) {
        return -1;
      }
      int size = Math.min(room, chars.length() - next);
      System.arraycopy(chars.chars(), next, buffer, start, size);
      next += size;
      return size;
    }

    @Override
    public void close() {}
  }
}
