/* siftcu --help and --version. */
#include "app/cli/report.h"
#include "app/commands/commands.h"

#include <stdio.h>

static void print_commands(void)
{
    printf("Usage: siftcu [COMMAND] [INPUT...] [OPTION...]\n"
           "\n"
           "siftcu tracks SIFT features in video, on a CUDA GPU or on the CPU.\n"
           "\n"
           "Commands:\n"
           "  siftcu [OPTION...]                   play the built-in demo\n"
           "  siftcu play [INPUT]                  show the tracks in a window; ? lists its keys\n"
           "  siftcu camera [DEVICE] [--list]      the same from a webcam, or list cameras and their modes\n"
           "  siftcu track INPUT [--tracks F.csv]  write tracks, camera motion and more, as below\n"
           "  siftcu solve INPUT -o DIR            find the camera's path, its lens and the 3D scene\n"
           "  siftcu stabilise INPUT -o F.mp4      take the shake out of a video; also spelt stabilize\n"
           "  siftcu bench [INPUT] [--json]        measure speed, latency and time per stage\n"
           "  siftcu extract IMAGE -o F.key        write features in Lowe's format\n"
           "  siftcu match A B [-o F.csv]          match two images, and fit a model to the matches\n"
           "  siftcu colmap INPUT -o DIR           make a database that colmap mapper reconstructs\n"
           "  siftcu devices                       list the GPUs and the CPU\n"
           "\n"
           "INPUT is a video, an image, a sequence (a folder, frame_%%04d.png or *.png), a URL, a camera\n"
           "(`camera` or /dev/videoN), `demo`, or - for standard input. An output named - is standard output.\n"
           "\n");
}

static void print_options(void)
{
    const siftcu_extractor_params extraction = SIFTCU_EXTRACTOR_DEFAULTS;
    const siftcu_tracker_params tracking = SIFTCU_TRACKER_DEFAULTS;
    printf("Options:\n"
           "  --backend auto|cuda|cpu    auto takes CUDA if it is usable\n"
           "  --device N                 the CUDA device (0)\n"
           "  --threads N                of the CPU back end (0: one for each core)\n"
           "  --max-features N           keep the best N of a frame (%d); 0 keeps all\n"
           "  --upscale auto|on|off|photo\n"
           "                             double the image first: auto up to 0.5 megapixels, photo up to 3200\n"
           "                             a side; extract, match and colmap take auto as photo for a still\n"
           "  --descriptor root|classic  RootSIFT (the default) or Lowe's\n"
           "  --contrast X               the least DoG response, where white is 1 (%g)\n"
           "  --edge X                   the largest ratio of principal curvatures (%g)\n"
           "  --ratio X                  a match must be this much nearer than the runner-up (%g)\n"
           "  --mask IMAGE|FOLDER        ignore where it is black; a folder has a mask for each frame\n"
           "  --model homography|fundamental\n"
           "                             what match marks inliers by (homography)\n"
           "  --frames N                 stop after N frames\n"
           "  --loop                     start again at the end (play, track)\n"
           "  --screenshot F.png         save the last frame shown, with its overlay (play, camera)\n"
           "  --view " VIEW_NAMES "\n"
           "                             what play starts with, and what --video records (trails)\n"
           "  --picture F.png            draw the two images side by side, with their matches (match)\n"
           "  -o, --output F             what solve, stabilise, extract, match or colmap writes\n"
           "  --overwrite                replace a video, picture or other data that siftcu did not write,\n"
           "                             or the results of an earlier run of solve or colmap\n"
           "  --quiet                    print only results and errors\n"
           "  -h, --help, --version\n"
           "\n",
           extraction.max_features, extraction.contrast, extraction.edge, tracking.ratio);
}

static void print_options_by_job(void)
{
    const siftcu_stabiliser_params steadying = SIFTCU_STABILISER_DEFAULTS;
    printf("What to follow (play, camera, track, bench):\n"
           "  --points P.csv             these points, in columns named frame, x, y and perhaps track\n"
           "  --region [FRAME:]X1,Y1,...,X4,Y4\n"
           "                             a flat surface, by its corners in a frame (0), clockwise from\n"
           "                             the top left\n"
           "  --target IMAGE             a flat object, by a picture of it; this and --region may be repeated\n"
           "\n"
           "The camera's path:\n"
           "  --camera F.yaml            the lens, from a calibration file of OpenCV's or ROS's\n"
           "  --focal X                  or else its focal length in pixels, to start from\n"
           "  --images N|all             solve adds so many frames, as a data set for COLMAP and nerfstudio;\n"
           "                             colmap takes so many keyframes or photographs\n"
           "  --poses                    bench times live poses too, as it does with --camera\n"
           "\n"
           "Stabilising (stabilise, and the view steady):\n"
           "  --smoothing T              motion that goes to and fro in fewer seconds is shake (%g)\n"
           "  --lock                     hold the view still, as on a tripod\n"
           "  --keep X                   the least share of the picture's area to keep (%g)\n"
           "  --look-ahead T             how long a frame waits for later ones (%g; for a live input, 0.3)\n"
           "  --encoder NAME             one of FFmpeg's, such as prores_ks or hevc_nvenc (libx264, or\n"
           "                             libx265 for more than 8 bits); -o - writes Y4M instead\n"
           "  --quality X                on that encoder's own scale, where less is better (15 for those two)\n"
           "\n"
           "Reading the input:\n"
           "  --start T, --duration T    a stretch of it, in seconds or as [hh:]mm:ss\n"
           "  --black X, --white X       the sample values that are black and white (those it declares;\n"
           "                             for deep grey and RGB, a stretch of each frame)\n"
           "  --decoder auto|nvdec|software\n"
           "                             auto takes NVDEC for long, large H.264, HEVC and AV1\n"
           "  --decoders N               that work on a file at once (0: as suits the GPU)\n"
           "  --size WxH, --format NAME  of a camera (the largest mode with 30 fps)\n"
           "  --fps X                    of a camera, a sequence or a TIFF's pages (30)\n"
           "  --timeout T                give up on a silent camera or server (10)\n"
           "\n"
           "Files that track writes:\n"
           "  --tracks F.csv|F.npy       each point of each track, or those of --points alone\n"
           "  --motion F.csv             the camera's homography for each frame, and cuts\n"
           "  --path F.txt               the camera's pose for each frame, from the frames so far (TUM)\n"
           "  --features DIR             a NumPy file for each frame: points, tracks and descriptors\n"
           "  --corners F.csv            the corners of each --region and --target in each frame; this and\n"
           "                             --tracks also write for Blender (F.py), Nuke (F.nk) and\n"
           "                             After Effects (F.ae.txt)\n"
           "  --video F.mp4              the video with its overlay; also .mov and .mkv\n"
           "  --min-length N             leave tracks of fewer than N rows out of --tracks and --features\n"
           "                             (1, at most %d)\n"
           "\n"
           "For colmap, which keeps 8192 features of an image:\n"
           "  --max-frames N             keep at most N keyframes or photographs, evenly spread\n"
           "\n",
           steadying.smoothing, steadying.keep, steadying.look_ahead, OPTIONS_LARGEST_MIN_LENGTH);
}

int command_help(const options *opts)
{
    (void)opts;
    print_commands();
    print_options();
    print_options_by_job();
    printf("Examples:\n"
           "  $ siftcu play drone.mp4 --loop\n"
           "  $ siftcu track drone.mp4 --max-features 2000 --tracks tracks.npy --motion motion.csv\n"
           "  $ siftcu track drone.mp4 --region 10,10,90,10,90,70,10,70 --corners corners.csv\n"
           "  $ siftcu solve drone.mp4 -o solved --images 100\n"
           "  $ siftcu stabilise drone.mp4 -o steady.mp4 --keep 0.7\n"
           "  $ siftcu colmap drone.mp4 -o scene --max-frames 200\n"
           "  $ siftcu extract photo.jpg --descriptor classic -o photo.key\n"
           "  $ siftcu match left.jpg right.jpg --ratio 0.6 -o -\n"
           "\n"
           "Exit status:\n"
           "  0 done, 1 failed, 2 wrong usage, 3 done but the input was damaged, 128 + N on signal N.\n");
    return STATUS_DONE;
}

int command_version(const options *opts)
{
    (void)opts;
    printf("siftcu %s (%s)\n", siftcu_version(), HAVE_CUDA ? "CUDA and CPU" : "CPU only: built without CUDA");
    return STATUS_DONE;
}
