import module java.base;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LogDocMergePolicy;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.store.NoLockFactory;

/** Builds an index of one segment from term counts. A document's id is its position, and a field's name its number. */
final class Indexing {
  private static final int BUFFER_MEGABYTES = 128;

  private final IndexWriter writer;
  private final List<Counts> fields = new ArrayList<>();
  private final List<Field> document = new ArrayList<>();

  /** From the folder, and then each field's terms. */
  Indexing(Request request) throws IOException {
    LogDocMergePolicy inOrder = new LogDocMergePolicy(); // it merges only neighbours
    inOrder.setNoCFSRatio(0);
    IndexWriterConfig config =
        new IndexWriterConfig()
            .setMergePolicy(inOrder)
            .setMergeScheduler(new SerialMergeScheduler())
            .setUseCompoundFile(false)
            .setRAMBufferSizeMB(BUFFER_MEGABYTES);
    writer = new IndexWriter(FSDirectory.open(Path.of(request.text()), NoLockFactory.INSTANCE), config);
    FieldType type = new FieldType();
    type.setIndexOptions(IndexOptions.DOCS_AND_FREQS);
    while (request.hasMore()) {
      Counts counts = new Counts(request.texts());
      document.add(new Field(Integer.toString(fields.size()), counts, type));
      fields.add(counts);
    }
  }

  void add(Request request) throws IOException {
    for (Counts field : fields) {
      field.read(request);
    }
    for (int at = 0; at < fields.getFirst().lengths.length; at++) {
      for (Counts field : fields) {
        field.document = at;
      }
      writer.addDocument(document);
    }
  }

  void end() throws IOException {
    writer.forceMerge(1);
    writer.close();
  }

  /** One field of some documents. A document's first tokens make up its length, and the rest are stacked. */
  private static final class Counts extends Tokens {
    private final Request.Texts vocabulary;
    private int[] lengths;
    private int[] starts; // of each document's entries
    private int[] terms;
    private int[] counts;
    private int document;
    private int entry;
    private int givenOfEntry;
    private int given;

    Counts(Request.Texts vocabulary) {
      this.vocabulary = vocabulary;
    }

    void read(Request request) {
      lengths = request.ints();
      starts = request.ints();
      terms = request.ints();
      counts = request.ints();
    }

    @Override
    public void reset() {
      entry = starts[document];
      givenOfEntry = 0;
      given = 0;
    }

    @Override
    public boolean incrementToken() {
      for (; entry < starts[document + 1]; entry++, givenOfEntry = 0) {
        if (givenOfEntry++ < counts[entry]) {
          give(vocabulary.get(terms[entry]), given++ < lengths[document] ? 1 : 0, 1);
          return true;
        }
      }
      return false;
    }
  }
}
