//! Recognises the folders and files that editors, build tools and package managers put beside a program.
//! Nobody wrote what is in them, so it is never part of a solution.

use std::path::Path;

use crate::text::JUNK_NAMES;

/// Folders with these names are always a tool's.
const TOOL_FOLDERS: [&str; 7] =
    ["CMakeFiles", "DerivedData", "conda-meta", "dist-packages", "nbproject", "site-packages", "xcuserdata"];
const TOOL_FOLDER_EXTENSIONS: [&str; 4] = ["dSYM", "egg-info", "xcodeproj", "xcworkspace"];

/// The folders of a Python or conda environment, and the files beside them that mark one.
const ENVIRONMENT_FOLDERS: [&str; 9] =
    ["bin", "scripts", "lib", "lib64", "include", "share", "library", "tools", "pkgs"];
const ENVIRONMENT_MARKERS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];

/// The usual folders for a build's output. A student may use such a name too, so it counts only beside a project.
const BUILD_FOLDERS: [&str; 10] = ["bin", "build", "debug", "dist", "obj", "out", "release", "target", "x64", "_deps"];
const PROJECT_MARKERS: [&str; 8] = [
    "CMakeCache.txt",
    "CMakeLists.txt",
    "build.gradle",
    "build.gradle.kts",
    "build.xml",
    "pom.xml",
    "pyproject.toml",
    "setup.py",
];
const PROJECT_EXTENSIONS: [&str; 5] = ["cbp", "iml", "pro", "sln", "vcxproj"];

/// These have a source file's extension. The last is what VS Code saves when it runs a selection.
const TOOL_FILE_STEMS: [&str; 3] = ["module-info", "package-info", "tempCodeRunnerFile"];

/// What the entries of one folder show about the folders among them.
#[derive(Default)]
pub struct FolderSigns {
    is_environment: bool,
    is_project: bool,
}

impl FolderSigns {
    /// Takes note of the name of one entry of the folder.
    pub fn add(&mut self, name: &str) {
        self.is_environment |= ENVIRONMENT_MARKERS.contains(&name);
        self.is_project |= PROJECT_MARKERS.contains(&name) || has_extension(name, &PROJECT_EXTENSIONS);
    }

    /// The signs of a folder on disk. One that cannot be read has none.
    pub fn of(folder: &Path) -> Self {
        let mut signs = Self::default();
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            signs.add(&entry.file_name().to_string_lossy());
        }
        signs
    }

    /// Whether the folder `name`, which lies in the folder that these signs are of, is a tool's.
    pub fn is_tool_folder(&self, name: &str) -> bool {
        let is_one_of = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        JUNK_NAMES.contains(&name)
            || TOOL_FOLDERS.contains(&name)
            || name.starts_with("cmake-build-")
            || has_extension(name, &TOOL_FOLDER_EXTENSIONS)
            || (self.is_environment && is_one_of(&ENVIRONMENT_FOLDERS))
            || (self.is_project && is_one_of(&BUILD_FOLDERS))
    }
}

/// Whether a tool has made the file at `path`. Before Python 3.3, only `activate_this.py` marked an environment.
pub fn is_tool_file(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    TOOL_FILE_STEMS.iter().any(|known| stem == *known) || path.ends_with("activate_this.py")
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
}
