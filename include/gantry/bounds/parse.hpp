// Reads a kernel, and whatever it calls, out of a file's PTX.
#pragma once

#include <gantry/bounds/lines.hpp>
#include <gantry/bounds/scopes.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline std::vector<ptx_word> words_of(std::string_view text) {
  std::vector<ptx_word> words;
  for (ptx_tokens tokens(text); !tokens.peek().empty();) words.push_back({tokens.take()});
  return words;
}

/// What a statement that begins with these words declares; `label` if it declares nothing.
inline ptx_name::kind declared_kind(ptx_words words) {
  for (const ptx_word& word : words) {
    if (word.text == ".reg") return ptx_name::value;
    if (word.text == ".param") return ptx_name::argument;
    if (word.text == ".global" || word.text == ".const") return ptx_name::global;
    if (word.text == ".shared") return ptx_name::shared;
    if (word.text == ".local") return ptx_name::local;
  }
  return ptx_name::label;
}

class ptx_parser {
 public:
  ptx_parser(const ptx_outline& outline, ptx_program& program)
      : outline_(outline), program_(program), scopes_(program.names), lines_(outline) {}

  /// Gives the reason if no copy of this kernel could do what the original does.
  defect read(std::string_view kernel) {
    const auto found = outline_.items.find(kernel);
    if (found == outline_.items.end() || found->second.what != ptx_item::kernel ||
        found->second.body.empty()) {
      return "its PTX does not define it";
    }
    program_.version = outline_.version;
    program_.target = outline_.target;
    waiting_.push_back(&found->second);
    used.push_back(&found->second);
    // NOLINTNEXTLINE(modernize-loop-convert): reading one function adds those that it calls
    for (std::size_t i = 0; i < waiting_.size(); ++i) read_function(*waiting_[i]);
    return defect(obstacle_);
  }

  std::vector<const ptx_item*> used;

 private:
  void read_function(const ptx_item& item) {
    ptx_function function;
    scopes_.open();
    read_head(item, function);
    source_line line;
    for (ptx_tokens tokens(item.body); !tokens.peek().empty();) {
      if (tokens.take(".loc")) {
        line = lines_.read(tokens);
      } else if (!tokens.take(";")) {
        read_statement(tokens, line, function.body);
      }
    }
    while (scopes_.is_open()) scopes_.close();
    if (function.body.size() < 2) function.body.resize(2);
    function.body.pop_back();  // The braces of the body are not part of it.
    function.body.front().words.clear();
    program_.functions.push_back(std::move(function));
  }

  void read_head(const ptx_item& item, ptx_function& function) {
    const std::vector<ptx_word> words = words_of(item.head);
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (words[i].text == "(") {
        const std::size_t open = i;
        while (i < words.size() && words[i].text != ")") ++i;
        read_parameters(ptx_words(words).subspan(open + 1, i - open - 1), item, function);
      } else if (!function.name.empty()) {
        function.directives.push_back(words[i]);
      } else if (is_ptx_name(words[i].text)) {
        function.name = words[i].text;
      }
    }
  }

  void read_parameters(ptx_words list, const ptx_item& item, ptx_function& function) {
    if (list.empty()) return;
    const bool is_result = function.name.empty();
    std::vector<int>& names = is_result ? function.results : function.parameters;
    (is_result ? function.result_text : function.parameter_text) =
        text_between(list.front().text, list.back().text);
    for (const ptx_words one : split_list(list)) {
      ptx_name like = {item.what == ptx_item::kernel ? ptx_name::parameter : declared_kind(one)};
      like.index = static_cast<int>(names.size());
      if (const int name = scopes_.declare(one, like); name >= 0) names.push_back(name);
    }
  }

  void read_statement(ptx_tokens& tokens, source_line line, std::vector<ptx_statement>& body) {
    ptx_statement statement = {{{tokens.take()}}};
    statement.line = line;
    std::vector<ptx_word>& words = statement.words;
    const std::string_view first = words[0].text;
    if (first == "{") {
      scopes_.open();
    } else if (first == "}") {
      scopes_.close();
    } else if (tokens.peek() == ":") {
      words.push_back({tokens.take()});
      scopes_.declare(
          {.what = ptx_name::label, .identifier = first, .index = static_cast<int>(body.size())});
    } else {
      while (!tokens.peek().empty() && tokens.peek() != ";") words.push_back({tokens.take()});
      if (first[0] != '.') {
        resolve(statement);
      } else if (!read_declaration(words)) {
        return;
      } else if (!tokens.peek().empty()) {
        words.push_back({tokens.take()});
      }
    }
    body.push_back(std::move(statement));
  }

  /// Whether it stays in the function. A variable moves out, where every function can name it.
  bool read_declaration(ptx_words words) {
    ptx_name like = {declared_kind(words.first(words[0].text == ".extern" ? words.size() : 1))};
    if (like.what == ptx_name::label) return true;
    like.declaration = text_between(words.front().text, words.back().text);
    scopes_.declare(words, like);
    if (like.what == ptx_name::global) obstacle_ = "it declares a global variable in a function";
    return like.what != ptx_name::shared;
  }

  void resolve(ptx_statement& statement) {
    std::vector<ptx_word>& words = statement.words;
    std::size_t at = 0;
    if (words[0].text == "@") at = words.size() > 1 && words[1].text == "!" ? 3 : 2;
    if (at >= words.size()) return;
    statement.opcode_at = at++;
    // A modifier such as `.L2::128B` is four words.
    while (at < words.size() &&
           (words[at].text[0] == '.' || words[at].text == ":" || words[at - 1].text == ":")) {
      ++at;
    }
    statement.operands_at = at;
    for (std::size_t i = 0; i < words.size(); ++i) {
      const bool is_operand = i < statement.opcode_at || i >= statement.operands_at;
      if (is_operand && is_ptx_name(words[i].text)) words[i].name = find(words[i].text);
    }
    // The copy reads `__constant__` variables as global memory, so it would get another answer.
    if (statement.opcode() == "isspacep" && statement.has(".const")) {
      obstacle_ = "it asks whether a pointer is to constant memory";
    }
    // A function's address is good only in its own module, and the copy is another.
    const ptx_word* callee = statement.opcode() == "call" ? call_in(statement).callee : nullptr;
    for (const ptx_word& word : words) {
      if (program_.is(word, ptx_name::function) != (&word == callee)) {
        obstacle_ = "it uses function pointers or virtual functions";
      }
    }
  }

  int find(std::string_view identifier) {
    if (const int name = scopes_.find(identifier); name >= 0) return name;
    const auto item = outline_.items.find(identifier);
    if (item == outline_.items.end()) return -1;
    const auto [known, is_new] = outer_.try_emplace(identifier, -1);
    if (is_new) known->second = add_outer(identifier, *used.emplace_back(&item->second));
    return known->second;
  }

  int add_outer(std::string_view identifier, const ptx_item& item) {
    ptx_name like = {
        .what = ptx_name::function, .identifier = identifier, .declaration = item.head};
    if (item.what == ptx_item::kernel) obstacle_ = "it launches other kernels";
    if (item.what == ptx_item::variable) {
      const std::vector<ptx_word> words = words_of(item.head.substr(0, item.head.find('=')));
      like.what = declared_kind(words);
      if (split_list(words).size() > 1) obstacle_ = "its PTX declares several variables at once";
      scopes_.open();
      const int name = scopes_.declare(words, like);
      scopes_.close();
      return name;
    }
    if (item.what == ptx_item::function && !item.body.empty()) {
      like.index = static_cast<int>(waiting_.size());
      waiting_.push_back(&item);
    }
    return scopes_.add(like);
  }

  const ptx_outline& outline_;
  ptx_program& program_;
  ptx_scopes scopes_;
  ptx_lines lines_;
  std::vector<const ptx_item*> waiting_;
  std::unordered_map<std::string_view, int> outer_;
  std::string_view obstacle_;
};

inline defect parse_kernel(std::string_view ptx, std::string_view kernel, ptx_program& program) {
  const ptx_outline outline(ptx);
  return ptx_parser(outline, program).read(kernel);
}

/// The PTX of one kernel and of all that it names, which may be a small part of its file's.
inline defect extract_kernel(std::string_view ptx, std::string_view kernel, std::string& out) {
  const ptx_outline outline(ptx);
  ptx_program program;
  ptx_parser parser(outline, program);
  if (defect found = parser.read(kernel); !found.empty()) return found;
  out = text({".version ", outline.version / 10, ".", outline.version % 10, "\n.target ",
              outline.target, "\n"});
  for (const ptx_item* item : parser.used) {
    append(out, {item->head, "\n", item->body.empty() ? ";" : item->body, "\n"});
  }
  for (const auto& [number, path] : outline.files)
    append(out, {".file ", number, " \"", path, "\"\n"});
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
