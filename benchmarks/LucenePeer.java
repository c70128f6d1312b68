import module java.base;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.CharArrayMap;
import org.apache.lucene.analysis.CharArraySet;
import org.apache.lucene.analysis.LowerCaseFilter;
import org.apache.lucene.analysis.StopFilter;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.analysis.standard.StandardTokenizer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.QueryBuilder;

/**
 * What a Lucene user does without met: index and search again for each system, on every core.
 *
 * <pre>java LucenePeer COLLECTION OUT SYSTEM...</pre>
 *
 * COLLECTION is a synthetic one, with docs/*.trec, topics.xml and stopwords.txt. A SYSTEM is "none", a submission
 * NAME.tsv without alternatives, or NAME:CHAIN, a tokeniser and filters. Its TREC run is written to OUT/NAME.run.
 */
public final class LucenePeer {
    private static final int DEPTH = 1000;
    private static final int BUFFER_MB = 1024;
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final ExecutorService POOL = new ForkJoinPool(CORES);
    private static final Pattern TOPIC = Pattern.compile("<num>(.*?)</num>\\s*<title>(.*?)</title>");

    static void main(String[] args) throws Exception {
        Path collection = Path.of(args[0]), out = Path.of(args[1]);
        var stopWords = new CharArraySet(Files.readAllLines(collection.resolve("stopwords.txt")), false);
        for (String system : Arrays.copyOfRange(args, 2, args.length)) {
            String[] named = system.split(":", 2);
            String name = Path.of(named[0]).getFileName().toString().replace(".tsv", "");
            Analyzer analyser = named.length > 1
                    ? chain(named[1])
                    : analyser(stopWords, system.equals("none") ? null : readSubmission(Path.of(system)));
            // The index is searched once, so it is not merged, packed or synced to disk.
            var config = new IndexWriterConfig(analyser)
                    .setRAMBufferSizeMB(BUFFER_MB)
                    .setMergePolicy(NoMergePolicy.INSTANCE)
                    .setUseCompoundFile(false)
                    .setCommitOnClose(false);
            try (analyser;
                    var directory = FSDirectory.open(out.resolve(name + ".index"));
                    var writer = new IndexWriter(directory, config)) {
                index(collection.resolve("docs"), writer);
                try (var reader = DirectoryReader.open(writer)) {
                    String run = search(collection.resolve("topics.xml"), new IndexSearcher(reader), analyser, name);
                    Files.writeString(out.resolve(name + ".run"), run);
                }
            }
        }
    }

    /** From "standard | lowercase | truncate prefixLength=5". */
    private static Analyzer chain(String written) throws IOException {
        var builder = CustomAnalyzer.builder();
        String[] steps = written.split("\\|");
        builder.withTokenizer(steps[0].strip());
        for (String step : Arrays.copyOfRange(steps, 1, steps.length)) {
            String[] parts = step.strip().split("[ =]");
            builder.addTokenFilter(parts[0], Arrays.copyOfRange(parts, 1, parts.length));
        }
        return builder.build();
    }

    /** Each word's morphemes without the + tags, each followed by a space. One flat array saves a cache miss. */
    private static CharArrayMap<char[]> readSubmission(Path path) throws IOException {
        List<String> lines = Files.readAllLines(path);
        var terms = new CharArrayMap<char[]>(lines.size(), false);
        for (String line : lines) {
            int tab = line.indexOf('\t');
            var morphemes = new StringBuilder();
            for (String morpheme : line.substring(tab + 1).split(" ")) {
                if (!morpheme.startsWith("+")) {
                    morphemes.append(morpheme).append(' ');
                }
            }
            terms.put(line.substring(0, tab), morphemes.toString().toCharArray());
        }
        return terms;
    }

    private static Analyzer analyser(CharArraySet stopWords, CharArrayMap<char[]> submission) {
        return new Analyzer() {
            @Override
            protected TokenStreamComponents createComponents(String field) {
                var tokeniser = new StandardTokenizer();
                TokenStream words = new StopFilter(new LowerCaseFilter(tokeniser), stopWords);
                return new TokenStreamComponents(tokeniser, submission == null ? words : new Lookup(words, submission));
            }
        };
    }

    /** Replaces a word with its terms. Each has a position of its own, and so counts in the document's length. */
    private static final class Lookup extends TokenFilter {
        private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
        private final PositionIncrementAttribute increment = addAttribute(PositionIncrementAttribute.class);
        private final CharArrayMap<char[]> submission;
        private char[] terms;
        private int next;

        Lookup(TokenStream words, CharArrayMap<char[]> submission) {
            super(words);
            this.submission = submission;
        }

        @Override
        public boolean incrementToken() throws IOException {
            if (terms == null || next == terms.length) {
                if (!input.incrementToken()) {
                    return false;
                }
                terms = submission.get(term.buffer(), 0, term.length());
                next = 0;
            }
            if (terms != null) {
                int end = next;
                while (terms[end] != ' ') {
                    end++;
                }
                term.copyBuffer(terms, next, end - next);
                next = end + 1;
                increment.setPositionIncrement(1);
            }
            return true;
        }

        @Override
        public void reset() throws IOException {
            super.reset();
            terms = null;
        }
    }

    private static void index(Path docs, IndexWriter writer) throws Exception {
        Queue<Path> files;
        try (var listed = Files.list(docs)) {
            files = new ConcurrentLinkedQueue<>(listed.sorted().toList());
        }
        var frequencies = new FieldType();
        frequencies.setIndexOptions(IndexOptions.DOCS_AND_FREQS);
        Callable<Void> indexFiles = () -> {
            Field docno = new StoredField("docno", ""), text = new Field("text", "", frequencies);
            for (Path file = files.poll(); file != null; file = files.poll()) {
                String records = Files.readString(file);
                for (int at = records.indexOf("<DOCNO>"); at >= 0; at = records.indexOf("<DOCNO>", at)) {
                    int start = records.indexOf("<TEXT>", at), end = records.indexOf("</TEXT>", start);
                    docno.setStringValue(records.substring(at + "<DOCNO>".length(), records.indexOf("</DOCNO>", at)));
                    text.setStringValue(records.substring(start + "<TEXT>".length(), end));
                    writer.addDocument(List.of(docno, text));
                    at = end;
                }
            }
            return null;
        };
        inParallel(Collections.nCopies(CORES, indexFiles));
        // Opening the reader would write the threads' segments one after another.
        inParallel(Collections.<Callable<Boolean>>nCopies(CORES, writer::flushNextBuffer));
    }

    private static String search(Path topics, IndexSearcher searcher, Analyzer analyser, String tag) throws Exception {
        var searches = new ArrayList<Callable<String>>();
        for (var topic : TOPIC.matcher(Files.readString(topics)).results().toList()) {
            searches.add(() -> {
                Query query = new QueryBuilder(analyser).createBooleanQuery("text", topic.group(2));
                var stored = searcher.storedFields();
                var lines = new StringBuilder();
                int rank = 0;
                for (var hit : searcher.search(query, DEPTH).scoreDocs) {
                    String docno = stored.document(hit.doc).get("docno");
                    lines.append(topic.group(1) + " Q0 " + docno + " " + ++rank + " " + hit.score + " " + tag + "\n");
                }
                return lines.toString();
            });
        }
        return String.join("", inParallel(searches));
    }

    private static <T> List<T> inParallel(List<Callable<T>> tasks) throws Exception {
        var results = new ArrayList<T>();
        for (Future<T> done : POOL.invokeAll(tasks)) {
            results.add(done.get());
        }
        return results;
    }
}
