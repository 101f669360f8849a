import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;

/**
 * Runs a solution on one input after another in one JVM. Each run loads the solution's classes anew, so its static
 * fields start afresh.
 *
 * <p>A request is an input. A reply is the exit code, the length of stdout, stdout and then stderr. Whenever a run might
 * not be like one in a JVM of its own, the server ends without a reply, and pansa starts the solution in the usual way.
 */
public final class PansaServer {
    private static final int MAX_OUTPUT_BYTES = 1 << 20;
    /** How long the threads of a run that has ended may take to end too. */
    private static final long GRACE_MILLISECONDS = 50;

    /** The bytes of each class, as the loaders define it. */
    private static final Map<String, byte[]> CLASSES = new HashMap<>();
    private static volatile Run current;

    private PansaServer() {}

    /** The first argument is the solution's main class, and the others are for the solution. */
    public static void main(String[] args) throws Exception {
        DataInputStream requests = new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
        DataOutputStream replies = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
        // The files of these classes are removed as soon as the server is ready.
        for (Class<?> nested : PansaServer.class.getDeclaredClasses()) {
            Class.forName(nested.getName());
        }
        URL[] classPath = solutionsClassPath();
        Locale locale = Locale.getDefault();
        Properties properties = System.getProperties();
        replies.writeInt(0);
        replies.flush();

        while (true) {
            byte[] input = new byte[requests.readInt()];
            requests.readFully(input);
            Locale.setDefault(locale);
            System.setProperties((Properties) properties.clone());
            Thread.setDefaultUncaughtExceptionHandler(null);

            Run run = new Run(args[0], Arrays.copyOfRange(args, 1, args.length));
            current = run;
            try (Loader loader = new Loader(classPath)) {
                run.execute(loader, input);
            }
            if (new File(".").list().length > 0) {
                giveUp();
            }
            run.reply(replies);
        }
    }

    /** The first entry of the class path is the server's own. */
    private static URL[] solutionsClassPath() throws IOException {
        String[] entries = System.getProperty("java.class.path").split(File.pathSeparator);
        URL[] urls = new URL[entries.length - 1];
        for (int index = 1; index < entries.length; index++) {
            urls[index - 1] = new File(entries[index]).toURI().toURL();
        }
        return urls;
    }

    private static void giveUp() {
        Runtime.getRuntime().halt(1);
    }

    /** The solution calls this in place of {@code System.exit}. */
    public static void exit(int code) {
        current.end(code);
        throw new Exit();
    }

    /** Unwinds a thread that has called {@link #exit}. */
    private static final class Exit extends Error {
        private static final long serialVersionUID = 1;
    }

    /** Collects stdout or stderr until it is closed. */
    private static final class Output extends OutputStream {
        private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        private volatile boolean isClosed;

        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] source, int offset, int length) {
            if (isClosed) {
                return;
            }
            if (length > MAX_OUTPUT_BYTES - bytes.size()) {
                giveUp();
            }
            bytes.write(source, offset, length);
        }

        @Override
        public void close() {
            isClosed = true;
        }

        /** A stream that is buffered as {@code System.out} is. */
        PrintStream printer() {
            return new PrintStream(new BufferedOutputStream(this, 128), true);
        }
    }

    /** The solution's work on one input. */
    private static final class Run implements Runnable {
        private final String mainClass;
        private final String[] args;
        private final Output stdout = new Output();
        private final Output stderr = new Output();
        private volatile boolean hasEnded;
        private volatile int exitCode;

        Run(String mainClass, String[] args) {
            this.mainClass = mainClass;
            this.args = args;
        }

        void execute(ClassLoader loader, byte[] input) throws InterruptedException {
            System.setIn(new BufferedInputStream(new ByteArrayInputStream(input)));
            System.setOut(stdout.printer());
            System.setErr(stderr.printer());
            Thread main = new Thread(this, "main");
            main.setContextClassLoader(loader);
            main.start();
            // A JVM ends when only daemon threads are left.
            for (Thread thread = main; thread != null && !hasEnded; thread = anotherThread(false)) {
                thread.join(GRACE_MILLISECONDS);
            }
            end(exitCode);
            for (Thread thread = anotherThread(true); thread != null; thread = anotherThread(true)) {
                thread.join(GRACE_MILLISECONDS);
                if (thread.isAlive()) {
                    giveUp();
                }
            }
        }

        /** One of the solution's living threads, or null. */
        private static Thread anotherThread(boolean daemonsCount) {
            Thread[] threads = new Thread[Thread.activeCount() + 16];
            int count = Thread.enumerate(threads);
            for (Thread thread : Arrays.copyOf(threads, count)) {
                if (thread != Thread.currentThread() && (daemonsCount || !thread.isDaemon())) {
                    return thread;
                }
            }
            return null;
        }

        @Override
        public void run() {
            Thread thread = Thread.currentThread();
            try {
                Method main = Class.forName(mainClass, false, thread.getContextClassLoader()).getMethod("main", String[].class);
                if (!Modifier.isStatic(main.getModifiers())) {
                    giveUp();
                }
                main.setAccessible(true);
                main.invoke(null, (Object) args);
            } catch (InvocationTargetException thrown) {
                crash(thread, thrown.getCause());
            } catch (ReflectiveOperationException unusual) {
                giveUp();
            } catch (Error inStaticInitializer) {
                crash(thread, inStaticInitializer);
            }
        }

        private synchronized void crash(Thread thread, Throwable cause) {
            if (!hasEnded) {
                exitCode = 1;
                thread.getUncaughtExceptionHandler().uncaughtException(thread, cause);
            }
        }

        synchronized void end(int code) {
            if (!hasEnded) {
                exitCode = code;
                stdout.close();
                stderr.close();
                hasEnded = true;
            }
        }

        void reply(DataOutputStream replies) throws IOException {
            replies.writeInt(2 * Integer.BYTES + stdout.bytes.size() + stderr.bytes.size());
            replies.writeInt(exitCode & 0xFF);
            replies.writeInt(stdout.bytes.size());
            stdout.bytes.writeTo(replies);
            stderr.bytes.writeTo(replies);
            replies.flush();
        }
    }

    /** Loads the solution's classes for one run. */
    private static final class Loader extends URLClassLoader {
        /** A class that names one of these goes around the streams that a run is given. */
        private static final String[] REAL_STREAMS = {"java/io/FileDescriptor", "/dev/std", "addShutdownHook"};

        // These are the tags of the entries in a class file's constant pool.
        private static final int UTF8 = 1;
        private static final int LONG = 5;
        private static final int DOUBLE = 6;
        private static final int CLASS = 7;
        private static final int METHOD = 10;
        /** By its tag, the size of an entry after that tag. That of a text is its length's size. */
        private static final int[] ENTRY_BYTES = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
        /** Where a class file has the number of its constants, which follow it. */
        private static final int POOL_COUNT = 8;

        Loader(URL[] classPath) {
            super(classPath, ClassLoader.getSystemClassLoader().getParent());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.equals(PansaServer.class.getName())) {
                return PansaServer.class;
            }
            byte[] bytes = bytesOf(name);
            return defineClass(name, bytes, 0, bytes.length);
        }

        private byte[] bytesOf(String name) throws ClassNotFoundException {
            synchronized (CLASSES) {
                if (!CLASSES.containsKey(name)) {
                    try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
                        if (file == null) {
                            throw new ClassNotFoundException(name);
                        }
                        CLASSES.put(name, redirectExit(file.readAllBytes()));
                    } catch (IOException error) {
                        throw new ClassNotFoundException(name, error);
                    }
                }
                return CLASSES.get(name);
            }
        }

        /** The class file with each call of {@code System.exit} turned into one of {@link PansaServer#exit}. */
        private static byte[] redirectExit(byte[] file) throws IOException {
            ByteBuffer buffer = ByteBuffer.wrap(file);
            int count = buffer.getChar(POOL_COUNT);
            // For each constant, the position after its tag, and its text if it is one.
            int[] positions = new int[count];
            String[] texts = new String[count];
            int end = POOL_COUNT + 2;
            for (int index = 1; index < count; index++) {
                int tag = file[end];
                positions[index] = end + 1;
                end += 1 + ENTRY_BYTES[tag];
                if (tag == UTF8) {
                    int length = buffer.getChar(positions[index]);
                    texts[index] = new String(file, end, length, StandardCharsets.ISO_8859_1);
                    requireNoRealStream(texts[index]);
                    end += length;
                } else if (tag == LONG || tag == DOUBLE) {
                    // Such a constant takes two indexes.
                    index++;
                }
            }

            int serversName = count;
            int serversClass = count + 1;
            for (int position : positions) {
                if (position == 0 || file[position - 1] != METHOD) {
                    continue;
                }
                String owner = texts[buffer.getChar(positions[buffer.getChar(position)])];
                String method = texts[buffer.getChar(positions[buffer.getChar(position + 2)])];
                if (owner.equals("java/lang/System") && method.equals("exit")) {
                    buffer.putChar(position, (char) serversClass);
                }
            }
            buffer.putChar(POOL_COUNT, (char) (count + 2));

            ByteArrayOutputStream result = new ByteArrayOutputStream();
            DataOutputStream writer = new DataOutputStream(result);
            writer.write(file, 0, end);
            writer.writeByte(UTF8);
            writer.writeUTF(PansaServer.class.getName());
            writer.writeByte(CLASS);
            writer.writeShort(serversName);
            writer.write(file, end, file.length - end);
            return result.toByteArray();
        }

        private static void requireNoRealStream(String text) {
            for (String name : REAL_STREAMS) {
                if (text.startsWith(name)) {
                    giveUp();
                }
            }
        }
    }
}
