import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;

/** Runs the class that its first argument names, and samples its stack. records.rs describes what it writes. */
public class PansaSampler extends Thread {
    private static final int MAX_FRAMES = 48;

    public static void main(String[] args) throws Throwable {
        Method main = Class.forName(args[0], false, PansaSampler.class.getClassLoader()).getMethod("main", String[].class);
        main.setAccessible(true);
        PansaSampler sampler = new PansaSampler();
        sampler.setDaemon(true);
        sampler.start();
        try {
            main.invoke(null, (Object) Arrays.copyOfRange(args, 1, args.length));
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }

    @Override
    public void run() {
        try (FileOutputStream file = new FileOutputStream(".pansa-profile", true)) {
            while (true) {
                sleep(3);
                file.write(sample().getBytes(StandardCharsets.UTF_8));
            }
        } catch (IOException | InterruptedException | OutOfMemoryError ended) {
            // The samples so far are in the file.
        }
    }

    private String sample() {
        StringBuilder records = new StringBuilder();
        for (Map.Entry<Thread, StackTraceElement[]> entry : getAllStackTraces().entrySet()) {
            Thread thread = entry.getKey();
            if (thread.isDaemon() || thread.getState() != State.RUNNABLE || entry.getValue().length == 0) {
                continue;
            }
            records.append("stack");
            for (StackTraceElement frame : Arrays.copyOf(entry.getValue(), Math.min(entry.getValue().length, MAX_FRAMES))) {
                boolean isOfJava = frame.getModuleName() != null;
                records.append('\t').append(frame.getClassName()).append('.').append(frame.getMethodName());
                records.append(' ').append(Math.max(frame.getLineNumber(), 0));
                records.append(' ').append(isOfJava ? "/" : frame.getFileName());
            }
            records.append('\n');
        }
        long used = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        return records.append("memory ").append(Long.toHexString(used)).append('\n').toString();
    }
}
