import module java.base;
import org.apache.lucene.util.BytesRef;

/** The buffers that Python sent. Each method takes the next. */
final class Request {
  /** The UTF-8 of many texts, one after another. */
  record Texts(byte[] content, int[] offsets) {
    int size() {
      return offsets.length - 1;
    }

    BytesRef get(int at) {
      return new BytesRef(content, offsets[at], offsets[at + 1] - offsets[at]);
    }
  }

  private final Queue<ByteBuffer> buffers = new ArrayDeque<>();

  static Request read(ReadableByteChannel channel) throws IOException {
    Request request = new Request();
    int count = filled(channel, Integer.BYTES).getInt();
    ByteBuffer sizes = filled(channel, Integer.BYTES * count);
    while (sizes.hasRemaining()) {
      request.buffers.add(filled(channel, sizes.getInt()));
    }
    return request;
  }

  private static ByteBuffer filled(ReadableByteChannel channel, int size) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    while (buffer.hasRemaining()) {
      if (channel.read(buffer) < 0) {
        throw new EOFException();
      }
    }
    return buffer.flip();
  }

  boolean hasMore() {
    return !buffers.isEmpty();
  }

  String text() {
    return new String(buffers.remove().array(), StandardCharsets.UTF_8);
  }

  boolean flag() {
    return Boolean.parseBoolean(text());
  }

  int[] ints() {
    ByteBuffer buffer = buffers.remove();
    int[] ints = new int[buffer.remaining() / Integer.BYTES];
    buffer.asIntBuffer().get(ints);
    return ints;
  }

  float[] floats() {
    ByteBuffer buffer = buffers.remove();
    float[] floats = new float[buffer.remaining() / Float.BYTES];
    buffer.asFloatBuffer().get(floats);
    return floats;
  }

  Texts texts() {
    return new Texts(buffers.remove().array(), ints());
  }

  /** All that is left, each as a text. */
  List<String> rest() {
    List<String> rest = new ArrayList<>();
    while (hasMore()) {
      rest.add(text());
    }
    return rest;
  }
}
