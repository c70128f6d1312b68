import module java.base;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.similarities.BM25Similarity;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.IntsRefBuilder;
import org.apache.lucene.util.QueryBuilder;

/** Searches what Indexing built, with the queries that Lucene makes of the topics' tokens. */
final class Searching extends QueryBuilder {
  private final Occur operator;
  private final float tieBreaker;
  private final float[] boosts;
  private final int mostPaths;
  private final Request.Texts topicIds;
  private final int[] starts; // of each topic's tokens
  private final Request.Texts terms;
  private final int[] positions;
  private final int[] lengths;
  private int topic;

  private Searching(Request request) {
    super(null);
    operator = request.flag() ? Occur.MUST : Occur.SHOULD;
    tieBreaker = request.floats()[0];
    boosts = request.floats();
    mostPaths = request.ints()[0];
    topicIds = request.texts();
    starts = request.ints();
    terms = request.texts();
    positions = request.ints();
    lengths = request.ints();
  }

  /** Replies with how many documents each topic has, those documents, and the bits of their scores. */
  static void search(Request request, Reply reply) throws IOException {
    IntsRefBuilder sizes = new IntsRefBuilder();
    IntsRefBuilder documents = new IntsRefBuilder();
    IntsRefBuilder scores = new IntsRefBuilder();
    try (Directory folder = FSDirectory.open(Path.of(request.text()));
        DirectoryReader reader = DirectoryReader.open(folder)) {
      IndexSearcher.setMaxClauseCount(Integer.MAX_VALUE);
      IndexSearcher searcher = new IndexSearcher(reader);
      float[] parameters = request.floats();
      searcher.setSimilarity(new BM25Similarity(parameters[0], parameters[1]));
      int depth = request.ints()[0];
      for (Searching topics = new Searching(request); topics.topic < topics.topicIds.size(); topics.topic++) {
        ScoreDoc[] hits = topics.hits(searcher, depth);
        sizes.append(hits.length);
        for (ScoreDoc hit : hits) {
          documents.append(hit.doc);
          scores.append(Float.floatToIntBits(hit.score));
        }
      }
    }
    reply.add(sizes).add(documents).add(scores);
  }

  private ScoreDoc[] hits(IndexSearcher searcher, int depth) throws IOException {
    if (starts[topic] == starts[topic + 1]) {
      return new ScoreDoc[0];
    }
    try {
      List<Query> fields = new ArrayList<>();
      for (int field = 0; field < boosts.length; field++) {
        Query query = createFieldQuery(tokens(), operator, Integer.toString(field), false, 0);
        fields.add(new BoostQuery(query, boosts[field]));
      }
      Query query = fields.size() == 1 ? fields.getFirst() : new DisjunctionMaxQuery(fields, tieBreaker);
      return searcher.search(query, depth).scoreDocs;
    } catch (RuntimeException error) {
      String id = topicIds.get(topic).utf8ToString();
      throw new Refusal("Lucene cannot search for topic '" + id + "': " + Refusal.reason(error));
    }
  }

  /** Clauses have no limit here, so paths need one: their number can double with each token. */
  @Override
  protected Query newGraphSynonymQuery(Iterator<Query> paths) {
    List<Query> taken = new ArrayList<>();
    while (paths.hasNext()) {
      taken.add(paths.next());
      if (taken.size() > mostPaths) {
        throw new Refusal(
            "its tokens make a graph with over " + mostPaths + " paths. "
                + "Give a search-time chain without the filter that makes it, such as shingle");
      }
    }
    return super.newGraphSynonymQuery(taken.iterator());
  }

  private TokenStream tokens() {
    return new Tokens() {
      private int next = starts[topic];

      @Override
      public boolean incrementToken() {
        if (next == starts[topic + 1]) {
          return false;
        }
        int before = next == starts[topic] ? -1 : positions[next - 1];
        give(terms.get(next), positions[next] - before, lengths[next]);
        next++;
        return true;
      }
    };
  }
}
