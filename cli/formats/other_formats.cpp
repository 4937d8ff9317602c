#include "cli/formats/other_formats.hpp"

#include "cli/formats/sheet.hpp"
#include "common/reject.hpp"

namespace triptych::cli {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view start, name, cure;
};

constexpr std::string_view as_array = "load it in Python, and save the array with numpy.save";
constexpr std::string_view as_dense =
    "load it with scipy.io.mmread, make it dense, and save it with numpy.save";
constexpr std::string_view as_csv = "save the table as .csv";
constexpr std::string_view as_png = "save the image as PNG";
constexpr std::string_view unpack = "unpack it, or save it as .csv";

constexpr Signature binary_formats[] = {
    {"PK\3\4", "an archive, as .npz, .xlsx and .ods are", unpack},
    {"\x1f\x8b", "an archive (gzip)", unpack},
    {"BZh9", "an archive (bzip2)", unpack},
    {"\xfd\x37zXZ", "an archive (xz)", unpack},
    {"\x28\xb5\x2f\xfd", "an archive (zstd)", unpack},
    {"\xff\xd8\xff", "a JPEG", as_png},
    {"GIF8", "a GIF", as_png},
    {"II*\0"sv, "a TIFF", as_png},
    {"MM\0*"sv, "a TIFF", as_png},
    {"\xd0\xcf\x11\xe0", "an old Office file, as .xls is", as_csv},
    {"%PDF-", "a PDF", as_csv},
    {"PAR1\x15", "a Parquet file", as_csv},
    {"ARROW1\0"sv, "an Arrow or Feather file", as_csv},
    {"\x89HDF", "an HDF5 file", as_array},
    {"CDF\1", "a NetCDF file", as_array},
    {"CDF\2", "a NetCDF file", as_array},
    {"SIMPLE  =", "a FITS file", as_array},
    {"\x80\4\x95", "a Python pickle", as_array},
    {"\x80\5\x95", "a Python pickle", as_array},
    {"MATLAB 5.0 MAT", "a MATLAB file", "save the matrix with writematrix"},
    {"MATLAB 7.3 MAT", "a MATLAB file", "save the matrix with writematrix"},
    {"Octave-1-", "an Octave binary file", "save the matrix with `save -ascii -double`"}};

constexpr Signature text_formats[] = {{"%%MatrixMarket", "a Matrix Market file", as_dense},
                                      {"%MatrixMarket", "a Matrix Market file", as_dense},
                                      {"P7\nWIDTH", "a Netpbm PAM image", as_png},
                                      {"# vtk DataFile", "a VTK file", as_array},
                                      {"ply\nformat", "a PLY mesh", as_array},
                                      {"{\\rtf", "rich text (RTF)", "save it as plain text"},
                                      {"<?xml", "XML", as_csv},
                                      {"<!DOCTYPE", "HTML", as_csv},
                                      {"<html", "HTML", as_csv},
                                      {"{\"", "JSON", as_array},
                                      {"{\n", "JSON", as_array},
                                      {"[{", "JSON", as_array},
                                      {"[\n", "JSON", as_array},
                                      {"[[", "JSON or a printed array", as_array}};

[[noreturn]] void refuse(const InputFile& file, const Signature& format) {
  reject("{} is {}; {}", file.name(), format.name, format.cure);
}

/// The first lines as a table's reader sees them, whatever an editor did to marks and line ends.
std::string start_of(const InputFile& text) {
  constexpr std::size_t length = 256;
  std::string start;
  Line line;
  for (LineReader lines(text); start.size() < length && lines.read(line);) {
    start += line.text.substr(0, length);
    start += '\n';
  }
  return lower_case(start);
}

/// Octave's text file is a table below comments only if it holds one full matrix or one scalar.
void check_octave_file(const InputFile& file) {
  std::size_t variables = 0;
  Line line;
  for (LineReader lines(file); lines.read(line);) {
    const bool typed = line.text.starts_with("# type: ");
    const bool plain = line.text == "# type: matrix" || line.text.ends_with(" scalar");
    if (!line.text.starts_with("# ndims:") && !(typed && (++variables > 1 || !plain))) continue;
    reject(
        "{} is an Octave file whose line {} ('{}') shows that it is not one plain matrix; save one "
        "with `save -ascii -double`",
        file.name(), line.number, excerpt(line.text));
  }
}

}  // namespace

void refuse_binary_formats(const InputFile& file) {
  const std::string bytes = file.text(0, 16);
  for (const Signature& format : binary_formats) {
    if (bytes.starts_with(format.start)) refuse(file, format);
  }
}

void refuse_text_formats(const InputFile& decoded_file) {
  const std::string start = start_of(decoded_file);
  for (const Signature& format : text_formats) {
    if (start.starts_with(lower_case(format.start))) refuse(decoded_file, format);
  }
  if (start.starts_with("# created by octave") || start.find("\n# base, limit") != npos) {
    check_octave_file(decoded_file);
  }
}

}  // namespace triptych::cli
