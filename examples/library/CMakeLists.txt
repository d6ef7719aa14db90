cmake_minimum_required(VERSION 3.22)
project(GaussmithExample LANGUAGES CXX)

# Uses an installed Gaussmith, or builds one from the checkout that GAUSSMITH_SOURCE names.
if(GAUSSMITH_SOURCE)
  include(FetchContent)
  FetchContent_Declare(Gaussmith SOURCE_DIR ${GAUSSMITH_SOURCE})
  FetchContent_MakeAvailable(Gaussmith)
else()
  find_package(Gaussmith 0.1 REQUIRED)
endif()

add_executable(word_times word_times.cpp)
target_link_libraries(word_times PRIVATE Gaussmith::gaussmith)
